// biome-ignore-all lint/suspicious/noArrayIndexKey: a document's parts never move
import { memo } from "react";
import { type Block, blocksOf } from "./blocks";
import classes from "./DocumentViewer.module.css";

function Words({ text }: { text: string }) {
  // Not the stars of a masked number, such as ****1234****.
  const parts = text.split(/(?<![*\w])\*\*([^*\s](?:[^*\n]*[^*\s])?)\*\*(?![*\w])/);
  return parts.map((part, index) => (index % 2 ? <b key={index}>{part}</b> : part));
}

function Part({ block }: { block: Block }) {
  if (!("rows" in block))
    return (
      <p className={"heading" in block ? classes.heading : undefined}>
        <Words text={"heading" in block ? block.heading : block.text} />
      </p>
    );
  const rows = block.rows.filter((cells, index) => index > 0 || cells.some(Boolean));
  return (
    <table>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column}>
                <Words text={cell} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Only ever text: no tag, link or picture of the document's takes effect. */
export const TextPage = memo(function TextPage({ text, isMarkdown }: { text: string; isMarkdown: boolean }) {
  return isMarkdown ? (
    blocksOf(text).map((block, index) => <Part key={index} block={block} />)
  ) : (
    <p>{text}</p>
  );
});
