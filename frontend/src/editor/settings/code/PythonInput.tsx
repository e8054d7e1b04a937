import { indentWithTab, toggleComment } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { HighlightStyle, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import frame from "../expressions/TemplateInput.module.css";
import { type EditedText, useCodeMirror } from "../useCodeMirror";
import classes from "./PythonInput.module.css";

const PYTHON = [
  pythonLanguage,
  indentUnit.of("    "),
  indentOnInput(),
  lineNumbers(),
  keymap.of([indentWithTab, { key: "Mod-/", run: toggleComment }]),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.keyword, class: classes.keyword },
      { tag: tags.string, class: classes.text },
      { tag: [tags.number, tags.bool, tags.null], class: classes.literal },
      { tag: tags.comment, class: classes.comment },
      { tag: tags.function(tags.definition(tags.variableName)), class: classes.defined },
    ]),
  ),
];

export default function PythonInput({ isLarge, ...text }: EditedText & { isLarge?: boolean }) {
  const { host } = useCodeMirror(text, PYTHON);
  return <div ref={host} className={`${frame.input} ${classes.code}`} data-large={isLarge || undefined} />;
}
