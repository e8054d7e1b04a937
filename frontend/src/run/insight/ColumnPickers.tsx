import type { ColumnChoice } from "../../api/insight";
import { Picker } from "../../ui/Picker";
import { useView } from "../useView";

/** Which result to look at, and which input column holds the answer that it should have given. */
export function ColumnPickers({ choice }: { choice: ColumnChoice }) {
  const [view, setView] = useView();
  const among = (inputs: boolean) =>
    choice.columns
      .filter(({ node }) => (node === null) === inputs)
      .map(({ key, name }) => ({ value: key, label: name }));
  const inputs = among(true);
  return (
    <>
      <Picker
        label="Result"
        data={among(false)}
        value={view.column ?? choice.column}
        onChange={({ target }) => setView({ ...view, column: target.value, page: undefined })}
      />
      {inputs.length > 0 && (
        <Picker
          label="Expected answer"
          data={[{ value: "", label: "None" }, ...inputs]}
          value={view.expected ?? ""}
          onChange={({ target }) =>
            setView({ ...view, expected: target.value || undefined, show: undefined, page: undefined })
          }
        />
      )}
    </>
  );
}
