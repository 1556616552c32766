/** What the lessons' pictures are put together with. */

import type { ComponentChildren } from "preact";

export function At(props: { x: number; y: number; scale?: number; children: ComponentChildren }) {
  const { x, y, scale = 1, children } = props;
  return <g transform={`translate(${x} ${y}) scale(${scale})`}>{children}</g>;
}

export function Caption({ x, y, children }: { x: number; y: number; children: ComponentChildren }) {
  return (
    <text class="caption" x={x} y={y}>
      {children}
    </text>
  );
}

export function Arrow({ x, y }: { x: number; y: number }) {
  return <path class="arrow" d={`M${x - 11} ${y}h22m-8-7l8 7-8 7`} />;
}

/** A blank card, round the origin. */
export function CardFace({ fill = "#fffaf0" }: { fill?: string }) {
  return <rect x="-22" y="-28" width="44" height="56" rx="6" fill={fill} stroke="#7a5c38" />;
}
