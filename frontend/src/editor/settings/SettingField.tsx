import type { ComponentType } from "react";
import type { Name } from "../../api/types";
import { InputsWidget } from "../inputs/InputsWidget";
import { useEditor } from "../state/editor";
import { CodeWidget } from "./code/CodeWidget";
import { DropTarget } from "./DropTarget";
import { ConnectionWidget } from "./models/ConnectionWidget";
import { useForgetTyped } from "./typedText";
import { ConditionWidget } from "./widgets/ConditionWidget";
import { FlowWidget } from "./widgets/FlowWidget";
import { ElementWidget, OutputVariableWidget } from "./widgets/NameWidgets";
import { PairsWidget } from "./widgets/PairsWidget";
import { BooleanWidget, ChoiceWidget, NumberWidget, StringWidget, TemplateWidget } from "./widgets/plain";
import { SchemaWidget } from "./widgets/SchemaWidget";
import { SourceWidget } from "./widgets/SourceWidget";
import { TextsWidget } from "./widgets/TextsWidget";
import { ValuesWidget, ValueWidget } from "./widgets/ValueWidget";
import type { WidgetProps } from "./widgets/widget";
import { withName } from "./withName";

const WIDGETS: Record<string, ComponentType<WidgetProps>> = {
  text: TemplateWidget,
  line: TemplateWidget,
  values: ValuesWidget,
  pairs: PairsWidget,
  condition: ConditionWidget,
  source: SourceWidget,
  schema: SchemaWidget,
  inputs: InputsWidget,
  connection: ConnectionWidget,
  code: CodeWidget,
  flow: FlowWidget,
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
  const Widget = isWhole ? ValueWidget : (NAMING[name] ?? WIDGETS[widget] ?? ValueWidget);
  const place = { node, field: name, label: title };
  const { canEdit } = useEditor();
  const forgetTyped = useForgetTyped();
  function takeName(dropped: Name) {
    forgetTyped(place);
    onEdit(withName(props.field, props.value, dropped));
  }
  return (
    <DropTarget onName={canEdit && props.field.isTemplate ? takeName : undefined}>
      <Widget
        {...props}
        place={place}
        onChange={(value) => onEdit(value)}
        onType={(value) => onEdit(value, `${node}/${name}`)}
      />
    </DropTarget>
  );
}
