import type { ComponentChildren } from "preact";

interface ButtonProps {
  kind?: "primary" | "danger" | "quiet";
  /** For a screen reader, where the words on it are not enough. */
  label?: string;
  disabled?: boolean;
  onClick(): void;
  children: ComponentChildren;
}

export function Button({ kind, label, ...rest }: ButtonProps) {
  return <button type="button" class={`button ${kind ?? ""}`} aria-label={label} {...rest} />;
}
