const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function setUpFilter(cards) {
  const buttons = all("[data-filter]");
  const search = document.getElementById("search");
  const texts = cards.map((card) =>
    all(".title, .reason, .note, .tally bdi", card).map((part) => part.textContent).join(" ").normalize().toLowerCase());
  let status = "";
  const apply = () => {
    const words = search.value.normalize().toLowerCase().split(/\s+/);
    cards.forEach((card, index) => {
      const hasStatus = !status || card.dataset.status === status;
      card.hidden = !(hasStatus && words.every((word) => texts[index].includes(word)));
      if (card.hidden) all("video", card).forEach((video) => video.pause());
    });
    buttons.forEach((button) => button.setAttribute("aria-pressed", button.dataset.filter === status));
    document.getElementById("no-match").hidden = cards.some((card) => !card.hidden);
  };
  for (const button of buttons) {
    button.addEventListener("click", () => {
      status = button.dataset.filter;
      apply();
    });
  }
  search.addEventListener("input", apply);
}

// The unseen range input serves keyboards and screen readers. Pointers drag anywhere on the picture.
function setUpSlider(input) {
  const compare = input.parentElement;
  const show = (percent) => compare.style.setProperty("--split", `${percent}%`);
  const follow = (event) => {
    const { left, width } = compare.getBoundingClientRect();
    const percent = Math.min(100, Math.max(0, (100 * (event.clientX - left)) / width));
    input.value = percent;
    show(percent);
  };
  input.addEventListener("input", () => show(input.value));
  compare.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    event.preventDefault();
    compare.setPointerCapture(event.pointerId);
    input.focus({ preventScroll: true, focusVisible: false });
    follow(event);
  });
  compare.addEventListener("pointermove", (event) => {
    if (compare.hasPointerCapture(event.pointerId)) follow(event);
  });
}

function setUpEvidence(card, showFrame) {
  const point = (check) => {
    for (const boxes of all(".boxes", card)) {
      boxes.classList.toggle("shown", boxes.dataset.check === check?.dataset.check);
    }
    if (check?.dataset.frame) showFrame?.(Number(check.dataset.frame));
  };
  for (const check of all(".findings [data-check]", card)) {
    check.addEventListener("mouseenter", () => point(check));
    check.addEventListener("focus", () => point(check));
    check.addEventListener("mouseleave", () => point(card.querySelector(".findings [data-check]:focus")));
    check.addEventListener("blur", () => point(null));
    check.addEventListener("click", () => card.querySelector(".compare").scrollIntoView({ block: "nearest" }));
  }
  // Boxes belong to one frame, and hide the divider.
  card.querySelector(".viewer")?.addEventListener("pointerdown", () => point(null));
}

function setUpStages(dialog) {
  let stages = [];
  let index = 0;
  const show = (wanted) => {
    index = (wanted + stages.length) % stages.length;
    const title = stages[index].dataset.title;
    Object.assign(dialog.querySelector("img"), { src: stages[index].href, alt: title });
    dialog.querySelector("h2").textContent = `${title} (${index + 1} of ${stages.length})`;
  };
  for (const stage of all(".stage")) {
    stage.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      stages = all(".stage", stage.closest("section"));
      show(stages.indexOf(stage));
      dialog.showModal();
    });
  }
  dialog.addEventListener("click", ({ target }) => {
    if (target.dataset.step) show(index + Number(target.dataset.step));
    else if (target === dialog || "close" in target.dataset) dialog.close();
  });
  dialog.addEventListener("keydown", ({ key }) => {
    if (key === "ArrowLeft") show(index - 1);
    if (key === "ArrowRight") show(index + 1);
  });
}

const cards = all(".card");
if (cards.length) setUpFilter(cards);
all(".split").forEach(setUpSlider);
for (const card of cards) {
  const player = card.querySelector(".player");
  setUpEvidence(card, player && setUpPlayer(card, player));
}
setUpStages(document.getElementById("enlarged"));
