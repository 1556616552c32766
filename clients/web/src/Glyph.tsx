/** The small pictures on buttons. Each such button has a name in words as well. */

const PATHS = {
  back: "M15 5l-7 7 7 7",
  cancel: "M6 6l12 12M18 6L6 18",
  forward: "M9 5l7 7-7 7",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  menu: "M4 6h16M4 12h16M4 18h16",
  pause: "M9 5v14M15 5v14",
  play: "M8 5l11 7-11 7z",
  shrink: "M4 9h5V4M20 9h-5V4M4 15h5v5M20 15h-5v5",
};

export function Glyph({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="glyph" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function GlyphButton(props: { name: keyof typeof PATHS; label: string; onClick(): void }) {
  return (
    <button type="button" class="button square" aria-label={props.label} onClick={props.onClick}>
      <Glyph name={props.name} />
    </button>
  );
}
