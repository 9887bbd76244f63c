"""Untuned tree baselines for `fit`. Usage: trees.py TRAIN.csv TEST.csv TARGET

Prints JSON: for each baseline, the test rows' mean, sigma and 90% interval, and the CPU seconds on one thread.
Needs catboost, lightgbm and pandas, from conda-forge.
"""

import json
import sys
import time

import catboost
import lightgbm
import numpy as np
import pandas as pd

LEVEL = 0.9
FOLD_COUNT = 10
Prediction = tuple[np.ndarray, np.ndarray | None, np.ndarray, np.ndarray]  # mean, sigma, lower, upper


def compute_conformal_quantile(scores: np.ndarray) -> float:
    return float(np.sort(scores)[int(np.ceil((len(scores) + 1) * LEVEL)) - 1])


def assign_folds(inputs: np.ndarray) -> np.ndarray:
    """Duplicate rows share a fold."""
    return pd.util.hash_pandas_object(pd.DataFrame(inputs), index=False).to_numpy() % FOLD_COUNT


def predict_catboost(inputs: np.ndarray, targets: np.ndarray, test_inputs: np.ndarray) -> Prediction:
    """Averages ten folds, and calibrates out of fold."""
    folds, out_of_fold, test_outputs = assign_folds(inputs), np.zeros((len(targets), 2)), []
    for fold in range(FOLD_COUNT):
        held_out = folds == fold
        model = catboost.CatBoostRegressor(
            loss_function="RMSEWithUncertainty", thread_count=1, verbose=0, allow_writing_files=False
        )
        validation = inputs[held_out], targets[held_out]
        model.fit(inputs[~held_out], targets[~held_out], eval_set=validation, early_stopping_rounds=100)
        out_of_fold[held_out] = model.predict(inputs[held_out])
        test_outputs.append(model.predict(test_inputs))
    mean, variance = np.mean(test_outputs, axis=0).T
    z_scores = (targets - out_of_fold[:, 0]) / np.sqrt(out_of_fold[:, 1])
    half_width = compute_conformal_quantile(np.abs(z_scores)) * np.sqrt(variance)
    return mean, np.sqrt(variance * np.mean(z_scores**2)), mean - half_width, mean + half_width


def predict_lightgbm(inputs: np.ndarray, targets: np.ndarray, test_inputs: np.ndarray) -> Prediction:
    """Conformalised quantile regression; a fifth of the rows stop the training and calibrate."""
    held_out = assign_folds(inputs) < 2

    def fit_booster(**parameters: object) -> lightgbm.Booster:
        parameters |= {"learning_rate": 0.05, "num_threads": 1, "verbose": -1, "early_stopping_round": 50}
        validation = lightgbm.Dataset(inputs[held_out], targets[held_out])
        return lightgbm.train(parameters, lightgbm.Dataset(inputs[~held_out], targets[~held_out]), 1000, [validation])

    lower, upper = (fit_booster(objective="quantile", alpha=alpha) for alpha in (0.05, 0.95))
    excess = np.maximum(lower.predict(inputs) - targets, targets - upper.predict(inputs))
    margin = compute_conformal_quantile(excess[held_out])
    mean = fit_booster().predict(test_inputs)
    return mean, None, lower.predict(test_inputs) - margin, upper.predict(test_inputs) + margin


def run_baselines(train_path: str, test_path: str, target_column: str) -> dict[str, dict[str, object]]:
    train = pd.read_csv(train_path)
    table = pd.get_dummies(pd.concat([train, pd.read_csv(test_path)]), dtype=float)
    targets = table.pop(target_column).to_numpy(float)[: len(train)]
    inputs, test_inputs = np.split(table.to_numpy(float), [len(train)])
    results: dict[str, dict[str, object]] = {}
    for name, predict in ("CatBoost", predict_catboost), ("LightGBM", predict_lightgbm):
        start = time.process_time()
        columns = zip(("mean", "sigma", "lower", "upper"), predict(inputs, targets, test_inputs))
        results[name] = {key: values.tolist() for key, values in columns if values is not None}
        results[name]["cpu_seconds"] = time.process_time() - start
    return results


if __name__ == "__main__":
    print(json.dumps(run_baselines(*sys.argv[1:])))
