// Shows a film's picture in a stage, and returns a function that goes to any step.
export function project(stage, film) {
  stage.innerHTML = film.svg;
  const slots = stage.querySelectorAll(".slot");
  const shown = [];
  return (step) => {
    film.slots.forEach((changes, at) => {
      const piece = changes.findLast(([from]) => from <= step)?.[1] ?? null;
      if (piece !== shown[at]) slots[at].innerHTML = film.pieces[piece] ?? "";
      shown[at] = piece;
    });
    return film.captions[step];
  };
}
