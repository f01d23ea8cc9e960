for (const form of document.querySelectorAll("form.slider")) {
  const specimens = JSON.parse(form.querySelector("script").textContent);
  const { level, shown, truth } = form.elements;
  const ticks = form.querySelector(".ticks");

  const tick = (label, place) => {
    const mark = Object.assign(document.createElement("button"), { type: "button", ariaLabel: label });
    mark.append(Object.assign(document.createElement("span"), { textContent: label }));
    mark.addEventListener("click", () => {
      level.value = place;
      show(false);
    });
    return mark;
  };

  // Where labels would overlap, show only every second one, or every third, and so on.
  const thinLabels = () => {
    const labels = [...ticks.querySelectorAll("span")];
    const widest = Math.max(...labels.map((label) => label.offsetWidth)) + 6;
    const step = Math.ceil((widest * (labels.length - 1)) / ticks.clientWidth) || 1;
    labels.forEach((label, place) => (label.style.visibility = place % step ? "hidden" : ""));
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
      ticks.style.setProperty("--gaps", Math.max(track.length - 1, 1));
      thinLabels();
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
  new ResizeObserver(thinLabels).observe(ticks);
}

// Paper can't be unfolded, so print every table.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const table of folded) table.open = true;
  const refold = () => folded.forEach((table) => (table.open = false));
  addEventListener("afterprint", refold, { once: true });
});
