import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { GlyphButton } from "../Glyph";
import { isFinger } from "../taps";

const FINGER_PX = 44.5;

interface SceneProps {
  width: number;
  height: number;
  /** The side of the smallest Spot, in the same units. */
  target: number;
  /** The whole scene shows again whenever this changes. */
  subject?: unknown;
  class?: string;
  children: ComponentChildren;
}

/**
 * A board in SVG, as large as fits. If its targets are then too small for a finger, a tap zooms in,
 * round the point that it touched. In its styles, --px is the length of one pixel.
 */
export function Scene({ width, height, target, subject, children, class: own }: SceneProps) {
  const frame = useRef<HTMLDivElement>(null);
  const pane = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState({ width, height });
  const [anchor, setAnchor] = useState<{ x: number; y: number }>();
  useLayoutEffect(() => {
    const element = frame.current as HTMLElement;
    const measure = () => setRoom({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => setAnchor(undefined), [subject, room.width]);

  const fit = Math.min(room.width / width, room.height / height) || 1;
  const near = Math.max(fit, FINGER_PX / target);
  const isZoomed = anchor && near > fit;
  const scale = isZoomed ? near : fit;
  // The margins stay as they are, so that any point can stay under the finger.
  const [left, top] = [(room.width - width * fit) / 2, (room.height - height * fit) / 2];
  useLayoutEffect(() => {
    if (anchor) pane.current?.scrollTo(anchor.x * (near - fit), anchor.y * (near - fit));
  }, [anchor]);

  function zoomIn({ clientX, clientY }: MouseEvent) {
    const box = pane.current?.getBoundingClientRect();
    if (!box || isZoomed || !isFinger()) return;
    setAnchor({ x: (clientX - box.x - left) / fit, y: (clientY - box.y - top) / fit });
  }

  return (
    <div ref={frame} class={scale < 0.7 ? "scene small" : "scene"}>
      <div ref={pane} class={isZoomed ? "pane zoomed" : "pane"} onClickCapture={zoomIn}>
        <div style={{ padding: `${top}px ${left}px` }}>
          {/* biome-ignore lint/a11y/noSvgWithoutTitle: a title would be a tooltip over all of it. */}
          <svg
            class={own}
            viewBox={`0 0 ${width} ${height}`}
            style={{
              width: `${width * scale}px`,
              height: `${height * scale}px`,
              "--px": `${1.01 / scale}px`,
            }}
          >
            {children}
          </svg>
        </div>
      </div>
      {isZoomed && (
        <GlyphButton
          name="shrink"
          label="Show the whole board"
          onClick={() => setAnchor(undefined)}
        />
      )}
    </div>
  );
}
