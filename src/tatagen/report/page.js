"use strict";
document.documentElement.classList.add("scripted");

let pointed = null;
let lit = [];
let exhibited = null;

const numberAt = (node) => node?.closest?.("a[data-cells]") ?? null;
const cellsOf = (number) => number.dataset.cells.split(" ").map((id) => document.getElementById(id));
const marksOf = (cell) => [...document.querySelectorAll(`.chart [data-cell="${cell.id}"]`)];

// Scrolls only the table's own box, since moving the page would move the number from under the pointer.
function reveal(cell) {
  const box = cell.closest(".table");
  if (!box) return;
  // Of a document's tables, the one in question comes to the top, so that its title is seen.
  const exhibit = cell.closest(".exhibit");
  if (exhibit && exhibit !== exhibited) {
    box.scrollTop += exhibit.getBoundingClientRect().top - box.getBoundingClientRect().top;
    exhibited = exhibit;
  }
  const inner = cell.getBoundingClientRect();
  const outer = box.getBoundingClientRect();
  const head = cell.closest("thead") ? 0 : (cell.closest("table")?.tHead?.offsetHeight ?? 0);
  if (inner.top < outer.top + head || inner.bottom > outer.top + box.clientHeight) {
    box.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom - head) / 2;
  }
  // The row's labels may stick to the side that the table starts from.
  const labels = cell.matches("td") ? [...cell.parentElement.querySelectorAll("th")] : [];
  const stuck = labels.filter((label) => getComputedStyle(label).position === "sticky");
  const stub = Math.max(0, ...stuck.map((label) => label.offsetWidth));
  const isMirrored = getComputedStyle(box).direction === "rtl";
  const [left, right] = isMirrored ? [outer.left, outer.right - stub] : [outer.left + stub, outer.right];
  if (inner.left < left || inner.right > right) {
    box.scrollLeft += (inner.left + inner.right - left - right) / 2;
  }
}

function showFact(claim) {
  const fact = document.getElementById("fact");
  fact.hidden = !claim?.dataset.fact;
  if (fact.hidden) return;
  fact.textContent = claim.dataset.fact;
  const own = claim.getBoundingClientRect();
  const left = Math.min(own.left, document.documentElement.clientWidth - fact.offsetWidth - 8);
  const fitsBelow = own.bottom + fact.offsetHeight + 6 <= window.innerHeight;
  fact.style.left = `${window.scrollX + Math.max(left, 0)}px`;
  fact.style.top = `${window.scrollY + (fitsBelow ? own.bottom + 6 : own.top - fact.offsetHeight - 6)}px`;
}

function light(number) {
  for (const element of lit) element.classList.remove("lit");
  const cells = number ? cellsOf(number) : [];
  lit = number ? [number, ...cells, ...cells.flatMap(marksOf)] : [];
  for (const element of lit) element.classList.add("lit");
  if (number) reveal(cells[0]);
  showFact(number);
}

// On a narrow screen the table sticks above the texts, where it could hide the number in focus.
function uncover(number) {
  const table = number.closest(".pair").querySelector(".table").getBoundingClientRect();
  const own = number.getBoundingClientRect();
  if (own.top < table.bottom && own.left < table.right && own.right > table.left) {
    window.scrollBy(0, own.top - table.bottom - own.height);
  }
}

function point(node) {
  if (numberAt(node) === pointed) return;
  pointed = numberAt(node);
  light(pointed ?? numberAt(document.activeElement));
}

document.addEventListener("pointerover", (event) => point(event.target));
document.addEventListener("pointerout", (event) => point(event.relatedTarget));
document.addEventListener("focusout", () => light(pointed));
document.addEventListener("focusin", (event) => {
  const number = numberAt(event.target);
  if (number) uncover(number);
  light(number ?? pointed);
});
// A tap or click keeps the cell lit. Enter follows the link, which takes a screen reader to the cell.
document.addEventListener("click", (event) => {
  const number = numberAt(event.target);
  if (!number) return;
  if (event.detail) {
    event.preventDefault();
    number.focus();
  } else {
    cellsOf(number)[0].tabIndex = -1;
  }
});
