/** Lays out a game's rules, which are plain text wrapped for a terminal. */

const NUMBERED = /^\d+\. /;
const GAP = / {2,}/;

export function PlainRules({ text }: { text: string }) {
  const paragraphs = (text.trim() || "This game gives no rules.").split(/\n\s*\n/);
  return (
    <div class="rules">
      {paragraphs.map((paragraph) => (
        <Paragraph key={paragraph} text={paragraph} />
      ))}
    </div>
  );
}

function Paragraph({ text }: { text: string }) {
  // An indented line continues the one before.
  const items = text.replace(/\n +/g, " ").split("\n");
  if (items.every((item) => NUMBERED.test(item))) {
    return (
      <ol>
        {items.map((item) => (
          <li key={item}>{item.replace(NUMBERED, "")}</li>
        ))}
      </ol>
    );
  }
  if (!items.every((item) => GAP.test(item))) return <p>{text}</p>;
  return (
    <dl>
      {items.flatMap((item) => {
        const [term, ...meaning] = item.split(GAP);
        return [<dt key={term}>{term}</dt>, <dd key={item}>{meaning.join(": ")}</dd>];
      })}
    </dl>
  );
}
