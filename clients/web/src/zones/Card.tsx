/** One card, drawn from its face. */

import { Piece } from "../board/controls";
import { capitalised } from "../words";
import { faceOf, HIDDEN, type Kit } from "./model";
import type { Target } from "./useTaps";

const IMAGE = /^[\w-]+\.(svg|png|jpg|webp)$/;

interface CardProps {
  kit: Kit;
  name: string;
  /** A chip is one line. A tile fills a place of a grid. */
  size?: "full" | "chip" | "tile";
  /** How many lie in its stack. A market's stack shows even 1 or 0, and the cost. */
  count?: number;
  isOnSale?: boolean;
  /** Where it lies, for a screen reader. */
  at?: string;
  isRecent?: boolean;
  target?: Target;
}

export function Card({ kit, name, size = "full", count = 1, isOnSale, ...props }: CardProps) {
  const face = faceOf(kit, name);
  const { colour, picture, corner } = face;
  const title = name === HIDDEN ? "Face down" : capitalised(name);
  const text = face.text?.replace(/(^|[.!?] )\p{Ll}/gu, (start) => start.toUpperCase());
  const cost = isOnSale ? face.cost : undefined;
  const amount = isOnSale ? `${count} left` : count > 1 && `×${count}`;
  // A playing card says all by its corner and its picture.
  const isNamed = corner === undefined || !picture || Boolean(text);
  // A screen reader's name has the card's words in the order in which they are printed.
  const label = [
    props.at,
    isNamed && corner,
    cost !== undefined && `Costs ${cost}`,
    title,
    amount,
    text,
  ];
  const classes = [
    `face ${size}`,
    name === HIDDEN && "back",
    text && "worded",
    count === 0 && "sold-out",
    props.isRecent && "recent",
  ];
  return (
    <Piece
      class={classes.filter(Boolean).join(" ")}
      label={label.filter((part) => part || part === 0).join(", ")}
      {...props.target}
    >
      <span
        class="inked"
        style={{ "--suit": colour && CSS.supports("color", colour) ? colour : "" }}
      >
        {corner !== undefined && <b class="corner">{corner} </b>}
        {cost !== undefined && <b class="cost">{cost} </b>}
        {picture &&
          (IMAGE.test(picture) ? (
            <img class="picture" src={`${kit.game.boardPath}${picture}`} alt="" />
          ) : (
            <span class="picture" data-symbol={picture} />
          ))}
        {isNamed && name !== HIDDEN && <b class="title">{title} </b>}
        {amount && <span class="amount">{amount} </span>}
        {text && size === "full" && <span class="text">{text}</span>}
      </span>
    </Piece>
  );
}
