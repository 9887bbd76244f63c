"""Write the fixtures in catalogue/ and special/ with the programs that users' files come from.

Usage: python generate.py [OUTPUT_DIRECTORY]
Requires astropy, pandas, pyarrow and openpyxl.
"""

import datetime
import gzip
import io
import sys
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas as pd
from astropy.io import fits
from astropy.table import MaskedColumn, Table

# catalogue/ holds this table in every format. Each column exercises one conversion.
CATALOGUE: dict[str, list[Any]] = {
    "name": ["NGC 1", "M 31", "2011ax", "IC 10"],  # spaces, which are also a separator
    "count": [3, None, -7, 1200],  # integers with a null
    "x": [0.1, 2.5, None, -1234.5],  # 0.1 differs between float32 and float64
    "flag": [True, False, False, True],  # spelled differently by each format
    "kind": ["a", None, "b", "a"],  # text with a null
    "day": ["2024-01-31", "1999-12-01", "2024-02-29", "2024-03-01"],
    "y": [1.5, 2.25, 3.0, 4.125],
}
UNITS = {"x": "km/s", "y": "mag"}


def make_astropy_table(float_type: str = "f8") -> Table:
    table = Table(meta={"comments": ["A test catalogue", "Second line, with 2 commas, here"]})
    for name, values in CATALOGUE.items():
        mask = [value is None for value in values]
        filled = [values[0] if value is None else value for value in values]
        dtype = float_type if name in UNITS else None
        column = MaskedColumn(filled, mask=mask, dtype=dtype, unit=UNITS.get(name))
        table[name] = column if any(mask) else column.filled()
    return table


def make_data_frame() -> pd.DataFrame:
    frame = pd.DataFrame(CATALOGUE)
    frame["day"] = pd.to_datetime(frame["day"])
    return frame


def write_gzip(path: Path) -> None:
    path.with_name(path.name + ".gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))


def write_catalogue(directory: Path) -> None:
    table = make_astropy_table()
    options_by_name: dict[str, dict[str, Any]] = {
        "astropy.ecsv": {"format": "ascii.ecsv"},
        "astropy-comma.ecsv": {"format": "ascii.ecsv", "delimiter": ","},
        "astropy.tbl": {"format": "ascii.ipac"},
        "astropy.rdb": {"format": "ascii.rdb"},
        "astropy.rst": {"format": "ascii.rst"},
        "basic.txt": {"format": "ascii.basic"},
        "commented-header.txt": {"format": "ascii.commented_header"},
        "bars.txt": {"format": "ascii.fixed_width"},
        "bars-units.txt": {"format": "ascii.fixed_width", "header_rows": ["name", "unit"]},
        "ruled.txt": {"format": "ascii.fixed_width_two_line"},
        "ruled-units.txt": {"format": "ascii.fixed_width_two_line", "header_rows": ["name", "unit", "dtype"]},
    }
    for file_name, options in options_by_name.items():
        table.copy().write(directory / file_name, overwrite=True, **options)
    without_booleans = table.copy()  # The MRT writer has no boolean type.
    without_booleans["flag"] = np.where(table["flag"], "T", "F")
    without_booleans.write(directory / "astropy.mrt", format="ascii.mrt", overwrite=True)
    (directory / "printed.txt").write_text("\n".join(table.pformat()) + "\n")
    make_astropy_table("f4").write(directory / "float32.fits", overwrite=True)
    write_gzip(directory / "float32.fits")
    write_gzip(directory / "astropy.ecsv")

    frame = make_data_frame()
    frame.to_csv(directory / "pandas.csv", index=False)
    frame.to_csv(directory / "pandas-german.csv", index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
    frame.to_csv(directory / "pandas-us.tsv", index=False, sep="\t", date_format="%m/%d/%Y", na_rep="NaN")
    frame.to_excel(directory / "pandas.xlsx", index=False)
    frame.to_parquet(directory / "pandas-brotli.parquet", compression="brotli")
    frame.astype({"x": "float32", "count": "Int16", "kind": "category"}).to_parquet(
        directory / "pandas-gzip.parquet", compression="gzip", data_page_version="2.0"
    )
    arrays = {name: frame[name].to_numpy() for name in frame}
    arrays |= {name: frame[name].fillna("").to_numpy(dtype=str) for name in ("name", "kind")}
    np.savez_compressed(directory / "numpy.npz", **arrays)
    with (directory / "structured-version3.npy").open("wb") as file:
        fields = [(name, array.dtype) for name, array in arrays.items()]
        np.lib.format.write_array(file, np.rec.fromarrays(list(arrays.values()), dtype=fields), version=(3, 0))


def write_fits_types(path: Path) -> None:
    """Two rows of each column type. The readable columns follow unreadable ones, so their offsets are tested."""
    columns = [
        fits.Column("complex", "C", array=[1j, 2j]),
        fits.Column("ragged", "PJ()", array=np.array([[1], [2, 3]], dtype=object)),
        fits.Column("bits", "11X", array=np.ones((2, 11), dtype=bool)),
        fits.Column("u8", "B", array=[0, 255]),
        fits.Column("i8", "B", bzero=-128, array=np.array([-128, 127])),
        fits.Column("u16", "I", bzero=2**15, array=np.array([0, 65535], dtype="u2")),
        fits.Column("u32", "J", bzero=2**31, array=np.array([0, 2**32 - 1], dtype="u4")),
        fits.Column("u64", "K", bzero=2**63, array=np.array([0, 2**64 - 1], dtype="u8")),
        fits.Column("i64", "K", array=[-(2**63), 1237648720693755918]),
        fits.Column("null", "J", null=-1, array=[-1, 5]),
        fits.Column("storedNull", "I", bzero=2**15, null=-(2**15), array=np.array([0, 5], dtype="u2")),
        fits.Column("scaled", "I", array=[3, -32768], null=-32768),
        fits.Column("logical", "L", array=[True, False]),
        fits.Column("text", "6A", array=["O'Neil", "a"]),
        fits.Column("mag", "2E", array=[[1.5, 2.5], [3.5, np.nan]]),
        fits.Column("stamp", "6E", dim="(3,2)", array=np.arange(12).reshape(2, 2, 3)),
    ]
    hdu = fits.BinTableHDU.from_columns(columns)
    number = hdu.columns.names.index("scaled") + 1
    buffer = io.BytesIO()
    hdu.writeto(buffer)
    # astropy cannot write a scaled integer column from raw values, so the keywords replace the END card.
    cards = [fits.Card(f"TSCAL{number}", 0.5).image, fits.Card(f"TZERO{number}", 10).image, "END".ljust(80)]
    head, _, tail = buffer.getvalue().rpartition(b"END".ljust(240))
    path.write_bytes(head + "".join(cards).encode() + tail)


def write_fits(directory: Path) -> None:
    write_fits_types(directory / "types.fits")
    masked = Table({f"u{size}": MaskedColumn([1, 2], mask=[True, False], dtype=f"u{size}") for size in (1, 2, 4, 8)})
    masked.write(directory / "masked-unsigned.fits", overwrite=True)

    def make_table(name: str, values: list[int]) -> fits.BinTableHDU:
        return fits.BinTableHDU(Table({"y": values}), name=name)

    pixels = np.arange(12).reshape(2, 2, 3)
    scaled = fits.PrimaryHDU(pixels.astype("i2"))
    scaled.header.update(BSCALE=2, BZERO=1, BLANK=11)
    ascii_columns = [
        fits.Column("name", "A5", array=["a b", "c"]),
        fits.Column("n", "I4", null="*", array=[12, -3]),
        fits.Column("x", "D12.4", array=[1500.0, 0.25]),
    ]
    for file_name, hdus in {
        "stack-unsigned.fits": [fits.PrimaryHDU((pixels * 5000).astype("u2")), make_table("LABELS", [1, 2])],
        "stack-scaled.fits": [scaled],
        "stack-of-hdus.fits": [fits.PrimaryHDU(), *map(fits.ImageHDU, pixels.astype("f4")), make_table("L", [1, 2])],
        "two-tables.fits": [fits.PrimaryHDU(), make_table("TRAIN", [1, 2]), make_table("TEST", [3, 4])],
        "metadata.fits": [fits.PrimaryHDU(np.ones((5, 5), "u1")), make_table("HEAD", [9]), make_table("ROWS", [1, 2])],
        "ascii-table.fits": [fits.PrimaryHDU(), fits.TableHDU.from_columns(ascii_columns)],
        "tile-compressed.fits": [fits.PrimaryHDU(), fits.CompImageHDU(pixels.astype("i2"))],
    }.items():
        fits.HDUList(hdus).writeto(directory / file_name, overwrite=True)


def write_workbooks(directory: Path) -> None:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    moment = datetime.datetime(2024, 1, 31, 10, 30)  # noqa: DTZ001 - Excel has no time zones.
    duration = datetime.timedelta(hours=26, minutes=30)
    cells = {
        "n": (1.5, "0.0"),
        "mmm": (moment, "mmm"),
        "chinese": (moment, 'yyyy"年"m"月"d"日"'),
        "minutes": (duration, "[h]:mm"),
        "seconds": (duration, "[h]:mm:ss"),
        "clock": (moment.time(), "h:mm AM/PM"),
        "length": (2.5, '0.0 "mm"'),
        "formula": ("=A2*2", "General"),  # openpyxl stores no result
    }
    sheet.append(list(cells))
    for column, (value, number_format) in enumerate(cells.values(), start=1):
        sheet.cell(2, column, value).number_format = number_format
    book.save(directory / "formats.xlsx")


def write_unused_columns(directory: Path) -> None:
    frame = pd.DataFrame({"x": [1.5, 2.5], "list": [[1], [2, 3]], "y": [3, 4]})
    frame.to_parquet(directory / "unused-list.parquet")
    np.savez_compressed(
        directory / "unused-arrays.npz",
        x=frame["x"].to_numpy(),
        list=frame["list"].to_numpy(),  # pickled objects
        wavelength=np.arange(5),  # another row count
        y=frame["y"].to_numpy(),
    )


def main() -> None:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for name in ("catalogue", "special"):
        (root / name).mkdir(parents=True, exist_ok=True)
    write_catalogue(root / "catalogue")
    write_fits(root / "special")
    write_workbooks(root / "special")
    write_unused_columns(root / "special")


if __name__ == "__main__":
    main()
