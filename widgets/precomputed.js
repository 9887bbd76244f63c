// Builds an explorer inside parent. The second argument is a precomputedExplorer of precomputed.go.
async (parent, {controls, width, frames: compressedFrames}) => {
  const bytes = Uint8Array.from(atob(compressedFrames), character => character.charCodeAt(0));
  const frames = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const createElement = (tag, properties) => Object.assign(document.createElement(tag), properties);

  const root = createElement("div", {className: "deepuq-precomputed tex2jax_ignore mathjax_ignore"});
  // The first rule hides the static image, which is the next output.
  root.append(createElement("style", {textContent: `
    :is(.jp-OutputArea-child, .output_area):has(.deepuq-precomputed) + * { display: none !important; }
    .deepuq-precomputed { font: var(--jp-ui-font-size1, 13px) var(--jp-ui-font-family, sans-serif); }
    .deepuq-precomputed label { display: inline-flex; align-items: center; gap: 0.6em; margin: 0.3em 1.4em 0.3em 0; }
    .deepuq-precomputed img { display: block; max-width: 100%; }`}));
  const image = createElement("img", {width});

  const inputs = controls.map(({kind, labelHTML, options, index}) => {
    const label = createElement("label");
    const input = kind === "slider"
      ? createElement("input", {type: "range", min: 0, max: options.length - 1})
      : createElement("select");
    if (kind !== "slider") input.append(...options.map((text, value) => new Option(text, value)));
    input.value = index;
    input.dataset.lmSuppressShortcuts = true; // Arrow keys go to the control instead of JupyterLab.
    label.append(createElement("span", {innerHTML: labelHTML}), input, createElement("output"));
    root.append(label);
    return input;
  });

  // Not every setting has a frame, so the other controls move to the nearest one that has the changed value.
  const showFrame = changedControl => {
    const indices = inputs.map(input => Number(input.value));
    const countDifferences = frame => frame.indices.filter((index, i) => index !== indices[i]).length;
    const [nearest] = frames
      .filter(frame => frame.indices[changedControl] === indices[changedControl])
      .sort((a, b) => countDifferences(a) - countDifferences(b));
    inputs.forEach((input, i) => {
      input.value = nearest.indices[i];
      if (input.type === "range") input.ariaValueText = input.nextSibling.value = controls[i].options[input.value];
    });
    image.src = "data:image/svg+xml," + encodeURIComponent(nearest.svg);
    image.alt = nearest.altText;
  };
  inputs.forEach((input, i) => input.addEventListener("input", () => showFrame(i)));
  showFrame(0);
  root.append(image);
  parent.replaceChildren(root);
}
