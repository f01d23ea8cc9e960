for (const form of document.querySelectorAll("form.slider")) {
  const specimens = JSON.parse(form.querySelector("script").textContent);
  const { level, shown, truth } = form.elements;
  const ticks = form.querySelector(".ticks");

  const tick = (label, place) => {
    const mark = Object.assign(document.createElement("button"), { type: "button", textContent: label });
    mark.addEventListener("click", () => {
      level.value = place;
      show(false);
    });
    return mark;
  };

  const show = (newTrack) => {
    const chosen = new FormData(form);
    const specimen = specimens[chosen.get("specimen")];
    const track = specimen.tracks[chosen.get("track")];
    level.max = track.length - 1;
    if (newTrack) {
      // Every track starts from the same clean image, so open it where it differs.
      level.value = Math.ceil(level.max / 2);
      ticks.replaceChildren(...track.map((at, place) => tick(specimen.frames[at].tick, place)));
    }
    [...ticks.children].forEach((mark, place) => (mark.ariaPressed = place == level.value));
    const frame = specimen.frames[track[level.value]];
    form.querySelector(".frame").src = `data:image/png;base64,${frame.image}`;
    shown.value = frame.level;
    truth.value = frame.truth;
    level.setAttribute("aria-valuetext", frame.level);
    form.querySelectorAll(".reply").forEach((row, arm) => {
      const [label, score, right] = frame.answers[arm] ?? ["no answer", 0, null];
      row.hidden = row.dataset.regime !== chosen.get("regime");
      row.dataset.right = right;
      row.querySelector("b").textContent = label;
      row.querySelector("small").textContent = score.toFixed(2);
      row.querySelector(".bar").style.width = `${100 * Math.min(score, 1)}%`;
    });
  };

  form.addEventListener("input", (event) => show(event.target.name === "track"));
  form.addEventListener("submit", (event) => event.preventDefault());
  show(true);
}

// Paper can't be unfolded, so print every table.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const table of folded) table.open = true;
  const refold = () => folded.forEach((table) => (table.open = false));
  addEventListener("afterprint", refold, { once: true });
});
