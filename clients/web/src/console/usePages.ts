import { useEffect, useState } from "preact/hooks";
import { trouble } from "./parts";

const PAGE = 20;

export interface Pages<T> {
  items: T[];
  isLoading: boolean;
  problem: string;
  /** Undefined after the last page. */
  more?(): void;
}

/** Loads a list a page at a time. A search's pages may be empty, so it goes on until it has some. */
export function usePages<T>(load: (token: string) => Promise<[T[], string]>): Pages<T> {
  const [state, setState] = useState({ items: [] as T[], next: "", isOver: false, problem: "" });
  const [wanted, setWanted] = useState(PAGE);
  const isLoading = !state.isOver && !state.problem && state.items.length < wanted;
  useEffect(() => {
    if (!isLoading) return;
    load(state.next).then(
      ([items, next]) =>
        setState({ items: [...state.items, ...items], next, isOver: !next, problem: "" }),
      (failure) => setState({ ...state, problem: trouble(failure) }),
    );
  }, [state, isLoading]);
  function more() {
    setState({ ...state, problem: "" });
    setWanted(state.items.length + PAGE);
  }
  return { ...state, isLoading, more: state.isOver || isLoading ? undefined : more };
}
