import { useReducedMotion } from "@mantine/hooks";
import { useReactFlow, type Viewport } from "@xyflow/react";
import { type RefObject, useEffect, useEffectEvent, useLayoutEffect } from "react";
import { type Box, boxAround, boxOf, canvasBox, end, middle } from "../document/geometry";
import { type FlowDocument, findNode, nodesIn, type Size } from "../document/model";
import { noteBox } from "../document/notes";
import { useDiagram, useEditorState } from "../state/editor";

/** Kept clear around the flow, in pixels; at the bottom there is the toolbar, and room to drop the next step. */
const MARGIN = { side: 28, top: 64, bottom: 130 };
/** A canvas lower than this, as above the trial table, has no height to spare for margins. */
const LOW_CANVAS = 420;
const LOW_MARGIN = 12;
/** Below this, cards are hard to read, so a single step is shown rather than the whole flow. */
const READABLE_ZOOM = 0.5;
/** A flow too large to fit at this zoom opens on its beginning. */
const OPENING_ZOOM = 0.35;
export const MIN_ZOOM = 0.1;

function boundsOf(flow: FlowDocument): Box | undefined {
  const boxes = [...nodesIn(flow, undefined).map(boxOf), ...(flow.notes ?? []).map(noteBox)];
  return boxes.length ? boxAround(boxes) : undefined;
}

function boxFor(flow: FlowDocument, id: string | undefined): Box | undefined {
  const node = findNode(flow, id);
  return node ? canvasBox(flow, node) : flow.notes?.filter((note) => note.id === id).map(noteBox)[0];
}

function isInView(box: Box, { x, y, zoom }: Viewport, screen: Size): boolean {
  const fitsAcross = box.x * zoom + x >= 0 && end(box, "x") * zoom + x <= screen.width;
  return fitsAcross && box.y * zoom + y >= 0 && end(box, "y") * zoom + y <= screen.height - MARGIN.bottom + 1;
}

/** At the top, since a flow grows downwards. */
function fitting(box: Box, screen: Size, maxZoom: number, minZoom = MIN_ZOOM): Viewport {
  const across = (screen.width - 2 * MARGIN.side) / box.width;
  const zoom = Math.max(
    minZoom,
    Math.min(maxZoom, across, (screen.height - MARGIN.top - MARGIN.bottom) / box.height),
  );
  return { x: screen.width / 2 - middle(box, "x") * zoom, y: MARGIN.top - box.y * zoom, zoom };
}

/** A low canvas shows the top of a flow that it could not hold at a readable size. */
function overview(bounds: Box, screen: Size): Viewport {
  const whole = fitting(bounds, screen, 1);
  if (screen.height >= LOW_CANVAS || whole.zoom >= READABLE_ZOOM) return whole;
  const { x, zoom } = fitting(bounds, { width: screen.width, height: Infinity }, READABLE_ZOOM);
  return { x, y: LOW_MARGIN - bounds.y * zoom, zoom };
}

function revealing(flow: FlowDocument, id: string | undefined, now: Viewport, screen: Size): Viewport {
  const [bounds, box] = [boundsOf(flow), boxFor(flow, id)];
  if (!bounds) return now;
  if (!box) return overview(bounds, screen);
  if (isInView(bounds, now, screen)) return now;
  const whole = fitting(bounds, screen, now.zoom);
  if (whole.zoom >= READABLE_ZOOM) return whole;
  if (isInView(box, now, screen)) return now;
  const { x, zoom } = fitting(box, screen, Math.max(now.zoom, READABLE_ZOOM));
  return { x, y: screen.height / 2 - middle(box, "y") * zoom, zoom };
}

/** Fits the flow when it opens, and then moves the view only as far as each request to reveal needs. */
export function useReveal(frame: RefObject<HTMLElement | null>): void {
  const { store } = useDiagram();
  const { getViewport, setViewport, viewportInitialized } = useReactFlow();
  const request = useEditorState((state) => state.reveal);
  const glide = useReducedMotion() ? 0 : 200;
  const open = useEffectEvent(() => {
    const [bounds, screen] = [boundsOf(store.state.getState().flow), frame.current?.getBoundingClientRect()];
    if (bounds && screen) setViewport(fitting(bounds, screen, 1, OPENING_ZOOM));
  });
  const show = useEffectEvent((id: string | undefined) => {
    const screen = frame.current?.getBoundingClientRect();
    if (!screen) return;
    const viewport = revealing(store.state.getState().flow, id, getViewport(), screen);
    setViewport(viewport, { duration: glide, interpolate: "linear" });
  });
  useLayoutEffect(() => {
    if (viewportInitialized) open();
  }, [viewportInitialized]);
  useEffect(() => {
    if (request && viewportInitialized) show(request.node);
  }, [request, viewportInitialized]);

  // The settings panel takes its room from the canvas, and may open right over the flow.
  const hasPanel = useEditorState((state) => state.selection?.node !== undefined);
  const uncover = useEffectEvent(() => {
    const { flow, selection } = store.state.getState();
    const [node, bounds] = [findNode(flow, selection?.node), boundsOf(flow)];
    if (!node || !bounds) return;
    const { x, zoom } = getViewport();
    // Someone who has panned into the flow keeps their view, as long as it shows the step.
    const wanted = bounds.x * zoom + x >= 0 ? bounds : canvasBox(flow, node);
    if (end(wanted, "x") * zoom + x > (frame.current?.clientWidth ?? 0)) show(node.id);
  });
  useEffect(() => {
    if (hasPanel) uncover();
  }, [hasPanel]);
}
