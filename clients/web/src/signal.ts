import { useLayoutEffect, useState } from "preact/hooks";

/** One value that any component may follow. */
export class Signal<T> {
  readonly #listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T): void {
    this.value = value;
    for (const listener of this.#listeners) listener(value);
  }

  /** Gives the function that stops it. */
  listen(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export function useSignal<T>(signal: Signal<T>): T {
  const [, setValue] = useState(signal.value);
  useLayoutEffect(() => signal.listen(setValue), [signal]);
  return signal.value;
}
