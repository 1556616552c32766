import { useRef, useState } from "preact/hooks";
import { Button } from "./Button";

export function CopyField({ label, text }: { label: string; text: string }) {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState("");
  async function copy() {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(text);
      setCopied(text);
    } catch {
      // A page served over plain HTTP to another machine has no navigator.clipboard.
      if (document.execCommand("copy")) setCopied(text);
    }
  }
  return (
    <div class="row bottom">
      <label class="field">
        {label}
        <input ref={input} type="text" readOnly value={text} />
      </label>
      <Button kind="primary" onClick={copy}>
        {copied === text ? "Copied" : "Copy"}
      </Button>
    </div>
  );
}
