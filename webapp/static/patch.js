// Makes one element like another while keeping its nodes, and so scroll, focus, selection and open <details>.

export function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.hasAttribute("data-keep")) return;
  const value = fresh.value;
  patchAttributes(old, fresh);
  patchChildren(old, fresh);
  if (old.matches("[data-filter] :is(input, select)") && old !== document.activeElement) old.value = value;
}

function patchAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
}

// Elements are paired by id, or else by their order among their kind. Text is paired by the element before it.
function keyed(parent) {
  const counts = {};
  let key = "";
  return [...parent.childNodes].map((node) => {
    if (node.nodeType !== Node.ELEMENT_NODE) return [(key += " text"), node];
    key = node.getAttribute("id") ?? `${node.nodeName} ${(counts[node.nodeName] = (counts[node.nodeName] ?? 0) + 1)}`;
    return [key, node];
  });
}

function patchChildren(old, fresh) {
  const known = new Map(keyed(old));
  const wanted = keyed(fresh).map(([key, node]) => {
    const kept = known.get(key);
    if (kept?.nodeName !== node.nodeName) return node;
    patch(kept, node);
    return kept;
  });
  const staying = new Set(wanted);
  for (const node of [...old.childNodes]) if (!staying.has(node)) node.remove();
  // Moving an element would take the focus from it, so only what is out of order moves.
  let next = old.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else old.insertBefore(node, next);
  }
}
