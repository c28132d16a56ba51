// The pointer on the timeline: scrubbing, marking a span, and moving a bar or one of its ends.

import { clamp } from "../shared/dom.js";
import { LANES } from "./timeline.js";

const GRIP_PX = 6;
const CLICK_PX = 4;

/** `run` queues an edit, `askName` turns to the name's field, and `redraw` asks for a picture. */
export function letDrag(timeline, { run, askName, redraw }) {
  const {
    editor,
    player,
    surface: { canvas },
  } = timeline;
  const timeAt = (event, window) => clamp(timeline.timeAt(event.offsetX, window), 0, player.end);
  const isIn = ({ top, height }, { offsetY: y }) => top - 2 <= y && y <= top + height + 2;
  let gesture = null;

  /** The bar under the pointer, and which of its ends would move. */
  function grip({ offsetX: x, offsetY: y }) {
    const near = timeline.bars.filter(
      (it) => it.y <= y && y <= it.y + it.height && it.x - 3 <= x && x <= it.x + it.width + 3,
    );
    const bar = near.find((it) => it.item === editor.selection) ?? near.at(-1);
    if (!bar) return null;
    const reach = Math.min(GRIP_PX, bar.width / 4);
    const ends =
      x < bar.x + reach ? ["start"] : x > bar.x + bar.width - reach ? ["end"] : ["start", "end"];
    return { item: bar.item, ends: bar.item.kind === "alert" ? [] : ends };
  }

  function scrubbing(window) {
    return { move: (event) => player.seek(timeAt(event, window)), isImmediate: true };
  }

  function marking(from) {
    return {
      move(event) {
        const time = timeAt(event);
        editor.draft({ start: Math.min(from, time), end: Math.max(from, time) });
        player.seek(time);
      },
      drop: askName,
      click() {
        editor.select(null);
        player.seek(from);
      },
    };
  }

  function moving({ item, ends }, from) {
    editor.select(item);
    const old = editor.span;
    return {
      move(event) {
        if (!ends.length) return;
        const least = ends.includes("start") ? -old.start : old.start - old.end + 0.1;
        const most = ends.includes("end") ? player.end - old.end : old.end - old.start - 0.1;
        const step = clamp(timeAt(event) - from, least, most);
        const span = { ...old, ...Object.fromEntries(ends.map((end) => [end, old[end] + step])) };
        timeline.dragged = { item, span };
        player.seek(span[ends[0]]);
      },
      drop() {
        if (!timeline.dragged) return;
        const { start, end } = timeline.dragged.span;
        run(async () => {
          editor.select(item);
          await editor.move({ start, end }).finally(() => (timeline.dragged = null));
        });
      },
      click: () => player.playSpan(old),
    };
  }

  canvas.onpointerdown = (event) => {
    if (event.button || event.offsetX < timeline.left) return;
    canvas.setPointerCapture(event.pointerId);
    player.pause();
    const held = grip(event);
    if (isIn(LANES.whole, event)) gesture = scrubbing(timeline.whole);
    else if (isIn(LANES.axis, event)) gesture = scrubbing();
    else gesture = held ? moving(held, timeAt(event)) : marking(timeAt(event));
    gesture.x = event.offsetX;
    if (gesture.isImmediate) gesture.move(event);
  };
  canvas.onpointermove = (event) => {
    if (gesture) {
      gesture.hasMoved ||= Math.abs(event.offsetX - gesture.x) > CLICK_PX;
      if (gesture.hasMoved || gesture.isImmediate) gesture.move(event);
      return;
    }
    const held = grip(event);
    const isRuler = isIn(LANES.axis, event) || isIn(LANES.whole, event);
    canvas.style.cursor = held
      ? ["pointer", "ew-resize", "grab"][held.ends.length]
      : isRuler
        ? "pointer"
        : "crosshair";
    canvas.title = held
      ? [held.item.label, held.item.doubt || held.item.detail].filter(Boolean).join(" · ")
      : "";
  };
  canvas.onpointerup = () => {
    (gesture?.hasMoved ? gesture.drop : gesture?.click)?.();
    gesture = null;
    redraw();
  };
  canvas.onpointercancel = () => {
    gesture = timeline.dragged = null;
    redraw();
  };
  canvas.ondblclick = (event) => grip(event) && askName();
  canvas.onwheel = (event) => {
    event.preventDefault();
    const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (isSideways)
      player.pan(((event.deltaX || event.deltaY) / timeline.width) * player.window.width);
    else player.zoom(Math.exp(clamp(event.deltaY, -200, 200) / 400), timeAt(event));
  };
}
