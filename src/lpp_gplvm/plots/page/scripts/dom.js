// Small helpers over the document. Users' text enters it only as text nodes and attribute values.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const link = (text, onclick) => element("button", { type: "button", className: "link", onclick }, text);

export function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

export const shape = (tag, attributes = {}) =>
  setAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);

export function showPanel(shown) {
  for (const name of ["row", "group", "help"]) {
    byId(`${name}-panel`).hidden = name !== shown;
    byId(`${name}-tab`).setAttribute("aria-pressed", name === shown);
  }
}
