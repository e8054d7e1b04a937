// React Flow's own elements, around our cards and wires.

export function nodeElement(id: string | undefined): HTMLElement | null {
  return id === undefined ? null : document.querySelector(`.react-flow__node[data-id="${CSS.escape(id)}"]`);
}

export function focusNode(id: string | undefined): void {
  nodeElement(id)?.focus({ preventScroll: true });
}

/** The step, note or wire that an element is part of. */
export function targetOf(element: Element): { node?: string; edge?: string } {
  const idOf = (selector: string) => element.closest<HTMLElement>(selector)?.dataset.id;
  return { node: idOf(".react-flow__node"), edge: idOf(".react-flow__edge") };
}
