import { type ComponentType, type DragEvent, lazy, type ReactNode, useState } from "react";
import { asObject, asText, isObject, type Json } from "../../api/json";
import type { Name } from "../../api/types";
import { OnDemand } from "../../ui/OnDemand";
import { template } from "../document/expressions";
import { type Field, isOnRows } from "../document/fields";
import classes from "../forms/forms.module.css";
import { useForgetTyped } from "../forms/typedText";
import { unusedName, type WidgetProps } from "../forms/widget";
import { useEditor } from "../state/editor";
import { CodeWidget } from "./code/CodeWidget";
import { droppedName, holdsName } from "./expressions/names";
import { ColumnWidget } from "./widgets/ColumnWidget";
import { ConditionWidget } from "./widgets/ConditionWidget";
import { ConnectionWidget } from "./widgets/ConnectionWidget";
import { comparing, readComparison } from "./widgets/comparison";
import { FilesWidget } from "./widgets/FilesWidget";
import { FlowWidget } from "./widgets/FlowWidget";
import { InputsWidget } from "./widgets/InputsWidget";
import { KeyWidget } from "./widgets/KeyWidget";
import { ElementWidget, OutputVariableWidget } from "./widgets/NameWidgets";
import { PagingWidget } from "./widgets/PagingWidget";
import { PairsWidget } from "./widgets/PairsWidget";
import {
  BooleanWidget,
  ChoiceWidget,
  NumberWidget,
  StringWidget,
  TemplateWidget,
  TextsWidget,
} from "./widgets/plain";
import { ExitsWidget } from "./widgets/ReviewWidgets";
import { SchemaWidget } from "./widgets/SchemaWidget";
import { SourceWidget } from "./widgets/SourceWidget";
import { ValuesWidget, ValueWidget } from "./widgets/ValueWidget";

/** A setting's value once a name has been dropped on it. */
function withName(field: Field, value: Json | undefined, name: Name): Json {
  const { widget } = field;
  const expression = template(name.expression);
  if (widget === "condition") return comparing(name, readComparison(value, isOnRows(field)), isOnRows(field));
  if (widget === "files") return template(name.files ?? name.expression);
  if (widget === "text" || widget === "line") return asText(value) + expression;
  if ((widget !== "values" && widget !== "pairs") || (value && !isObject(value))) return expression;
  const last = name.label.split(".").at(-1) ?? "";
  const stem = last.replace(/[^\p{L}\p{N}_]+/gu, "_").replace(/^[\p{N}_]+|_+$/gu, "") || "name";
  return { ...asObject(value), [unusedName(stem, Object.keys(asObject(value)))]: expression };
}

/** A setting that takes a dragged name. A text with expressions inside it puts the name where it is dropped instead. */
function DropTarget({ onName, children }: { onName?: (name: Name) => void; children: ReactNode }) {
  const [isOver, setOver] = useState(false);
  const isOurs = ({ dataTransfer, target }: DragEvent) =>
    holdsName(dataTransfer) && !(target instanceof Element && target.closest(".cm-content, textarea"));

  function hover(event: DragEvent) {
    setOver(onName !== undefined && isOurs(event));
    if (!isOurs(event)) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = onName ? "copy" : "none";
  }

  function drop(event: DragEvent) {
    setOver(false);
    const name = droppedName(event.dataTransfer);
    if (!name || event.isDefaultPrevented() || !isOurs(event)) return;
    event.preventDefault();
    onName?.(name);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard has the chips and completion for this
    <div
      className={classes.target}
      data-over={isOver || undefined}
      onDragOver={hover}
      onDragLeave={() => setOver(false)}
      onDrop={drop}
    >
      {children}
    </div>
  );
}

const Examples = lazy(() => import("./widgets/ExamplesWidget"));

function ExamplesOnDemand(props: WidgetProps) {
  return (
    <OnDemand>
      <Examples {...props} />
    </OnDemand>
  );
}

const WIDGETS: Record<string, ComponentType<WidgetProps>> = {
  text: TemplateWidget,
  line: TemplateWidget,
  values: ValuesWidget,
  pairs: PairsWidget,
  condition: ConditionWidget,
  source: SourceWidget,
  key: KeyWidget,
  column: ColumnWidget,
  paging: PagingWidget,
  schema: SchemaWidget,
  examples: ExamplesOnDemand,
  exits: ExitsWidget,
  inputs: InputsWidget,
  connection: ConnectionWidget,
  code: CodeWidget,
  flow: FlowWidget,
  files: FilesWidget,
  choice: ChoiceWidget,
  integer: NumberWidget,
  number: NumberWidget,
  boolean: BooleanWidget,
  string: StringWidget,
  texts: TextsWidget,
};

const NAMING: Record<string, ComponentType<WidgetProps>> = {
  loop_var: ElementWidget,
  output_variable: OutputVariableWidget,
};

type Props = Pick<WidgetProps, "field" | "value" | "names"> & {
  node: string;
  /** `typing` is set for keystrokes. */
  onEdit: (value: WidgetProps["value"], typing?: string) => void;
};

/** Any setting without a widget of its own can still be edited, as a value. */
export function SettingField({ node, onEdit, ...props }: Props) {
  const { name, title, widget } = props.field;
  // Rows cannot show a list or an object that one expression gives whole.
  const isWhole = typeof props.value === "string" && (widget === "values" || widget === "texts");
  // Nor can a picker show a list of several expressions.
  const isSeveral = widget === "files" && typeof (props.value ?? "") !== "string";
  // Nor a text box a suggestion that is written field by field.
  const isFields = widget === "text" && isObject(props.value);
  const Widget =
    isWhole || isSeveral || isFields ? ValueWidget : (NAMING[name] ?? WIDGETS[widget] ?? ValueWidget);
  const place = { node, field: name, label: title };
  const { canEdit } = useEditor();
  const forgetTyped = useForgetTyped();
  function takeName(dropped: Name) {
    forgetTyped(place);
    onEdit(withName(props.field, props.value, dropped));
  }
  const takesName = canEdit && props.field.isTemplate && widget !== "schema";
  return (
    <DropTarget onName={takesName ? takeName : undefined}>
      <Widget
        {...props}
        place={place}
        onChange={(value) => onEdit(value)}
        onType={(value) => onEdit(value, `${node}/${name}`)}
      />
    </DropTarget>
  );
}
