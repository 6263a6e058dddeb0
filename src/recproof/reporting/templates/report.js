const panel = document.querySelector("dialog");

function showRuns(trigger) {
  const content = panel.querySelector(".content");
  const addElement = (tag, text) => {
    content.appendChild(document.createElement(tag)).textContent = text;
  };
  content.replaceChildren();
  if (trigger.dataset.reason) addElement("p", trigger.dataset.reason);
  const { study, suite } = trigger.closest("[data-study]").dataset;
  const { output } = trigger.closest("[data-output]").dataset;
  addElement("p", "To regenerate:");
  addElement("pre", `snakemake --cores all ${study} --config suite=${suite} tables=${study}/${output}`);
  for (const [label, key] of JSON.parse(trigger.dataset.sources)) {
    addElement("h4", label);
    const template = document.getElementById(`runs-${study}-${key}`);
    if (template) content.append(template.content.cloneNode(true));
  }
  panel.showModal();
  panel.scrollTop = 0;
}

function openTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  for (let node = target; node; node = node.parentElement) {
    if (node.tagName === "DETAILS") node.open = true;
  }
  target?.scrollIntoView();
}

function markOverflow(region) {
  const hiddenWidth = region.scrollWidth - region.clientWidth - region.scrollLeft;
  region.parentElement.classList.toggle("has-more", hiddenWidth > 2);
}

document.addEventListener("click", (event) => {
  const trigger = event.target.closest("button[data-sources]");
  if (trigger) showRuns(trigger);
  // The backdrop belongs to the dialog itself.
  else if (event.target === panel || event.target.closest(".close")) panel.close();
  else if (event.target.closest("a[href^='#']")?.hash === location.hash) openTarget();
});

const observer = new ResizeObserver((entries) => entries.forEach((entry) => markOverflow(entry.target)));
for (const region of document.querySelectorAll(".frame > .scroll")) {
  observer.observe(region);
  region.addEventListener("scroll", () => markOverflow(region));
}

let closedSections = [];
addEventListener("beforeprint", () => {
  closedSections = [...document.querySelectorAll("details:not([open])")];
  for (const section of closedSections) section.open = true;
});
addEventListener("afterprint", () => {
  for (const section of closedSections) section.open = false;
});
addEventListener("hashchange", openTarget);
openTarget();
