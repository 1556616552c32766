import { recall, remember } from "../saved";

export function myName(): string {
  return recall("name").trim();
}

export function NameField() {
  return (
    <label class="field">
      Your name
      <input
        type="text"
        maxLength={40}
        placeholder="Optional"
        autocomplete="nickname"
        defaultValue={recall("name")}
        onInput={(event) => remember("name", event.currentTarget.value)}
      />
    </label>
  );
}
