// Conveniences only: the page can be read without them.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const form = document.querySelector(".filter");
const cards = all(".card");

function filter() {
  const words = form.elements.words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const verdict = form.elements.verdict.value;
  for (const card of cards) {
    const text = card.textContent.toLowerCase();
    card.hidden = !(words.every(word => text.includes(word)) && (!verdict || card.dataset.verdict === verdict));
  }
  const filtering = words.length > 0 || verdict !== "";
  for (const group of all(".by-source")) {
    group.hidden = all(".card", group).every(card => card.hidden);
    group.querySelector(".graph").hidden = filtering;
  }
  form.elements.count.value = filtering ? `${cards.filter(card => !card.hidden).length} of ${cards.length} claims` : "";
}

// A link must arrive even if its target is filtered out or folded.
function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target) return;
  if (target.closest("[hidden]")) {
    form.reset();
    filter();
  }
  target.closest("details")?.setAttribute("open", "");
  target.scrollIntoView();
}

form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("submit", event => event.preventDefault());
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", event => {
  if (event.target.closest("a")?.getAttribute("href") === location.hash) reveal(location.hash);
});
addEventListener("beforeprint", () => all("details").forEach(folded => (folded.open = true)));

// A browser opens a local file instead of saving it, but does save a copy that the page holds.
if (location.protocol === "file:") {
  for (const link of all("a[data-content]")) link.href = `data:application/json;base64,${link.dataset.content}`;
}

const copy = document.querySelector(".actions button");
copy.hidden = false;
copy.addEventListener("click", async () => {
  const bibtex = document.querySelector(".bibtex");
  try {
    await navigator.clipboard.writeText(bibtex.textContent);
    copy.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(bibtex);
    copy.textContent = "Selected: copy it now";
  }
});
if (location.hash) reveal(location.hash);
