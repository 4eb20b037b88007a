// One switch for the page, so that the outlines stay on from close-up to close-up.
let showsChanges = false;
const markChanges = () => all(".show-changes").forEach((button) => button.setAttribute("aria-pressed", showsChanges));
document.addEventListener("click", ({ target }) => {
  if (!target.matches(".show-changes")) return;
  showsChanges = !showsChanges;
  markChanges();
});

// From a step the arrows lead along the chain, and from a try to the other tries at its step.
function setUpCloseUps(dialog) {
  const contents = dialog.querySelector(".contents");
  let shown;
  const open = setUpGallery(dialog, (shot) => {
    shown = shot;
    if (contents.contains(document.activeElement)) dialog.querySelector("[data-close]").focus();
    contents.replaceChildren(shot.nextElementSibling.content.cloneNode(true));
    contents.scrollTop = 0;
    all(".split", contents).forEach(setUpSlider);
    setUpEvidence(contents.firstElementChild);
    markChanges();
    return shot.dataset.title;
  });
  dialog.addEventListener("close", () => shown.focus());
  for (const shot of all(".shot")) {
    const tries = shot.closest(".tries");
    shot.addEventListener("click", () => open(tries ? all(".shot", tries) : all(".film > .shot", shot.closest("ol")), shot));
  }
}

setUpCloseUps(document.getElementById("close-up"));
