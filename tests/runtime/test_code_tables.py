"""A Python step is handed only the entries of a large input that it picks out, and cannot tell."""

import pytest

from runtime.sandbox import program
from runtime.sandbox.program import Program
from runtime.sandbox.tables import Rewritten
from tests.flows import flow, loop, step
from tests.runtime.running import run

ROWS = [{"id": f"k{n}", "tags": [n], "é": "ü"} for n in range(100)]
GIVEN = {"rows": ROWS, "by_id": {row["id"]: row for row in ROWS} | {"none": None}}
PICKING = [
    "return rows[3], rows[-1], rows[True], len(rows), len(by_id)",
    "return 'é', rows[len(rows) - 1]['é'], by_id[rows[rows[5]['tags'][0]]['id']]",
    "return rows[100]",
    "return rows[-101]",
    "return rows['a']",
    "return rows[1.0]",
    "return rows[slice(1, 3)]",
    "return by_id['nobody']",
    "return by_id[5]",
    "return by_id[[]]",
    "return by_id.get('k1'), by_id.get('x'), by_id.get('x', 1), by_id.get('none', 1), by_id.get(None)",
    "return 'k1' in by_id, 'x' in by_id, ('k' + '2') not in by_id, 7 in by_id, 'none' in by_id",
    "if'k1' in by_id and not rows[0]['id'] not in by_id:\n        return 1",
    "rows[2]['tags'].append(9)\n    return rows[2], rows[-98], rows[2] is rows[2]",
    "rows[2]['id'] = 0\n    return [rows[n]['id'] for n in range(len(rows))]",
    "by_id['k2']['id'] = 0\n    return [by_id[f'k{n}']['id'] for n in range(100)], by_id.get('k2')",
    "return f\"{rows[1]['id']} of {len(rows)}\"",
    "try:\n        return rows[\n500\n]\n    except IndexError as error:\n        return str(error)",
    "x = rows[1]\n    return 1 / 0",
    "return rows[1], {1}",
]
# Python 3.11 misplaces these expressions, and later versions do not.
EITHER = ["return f'{{rows[1]}} {rows[1]} {rows[1]}'", "return f'''a\n{rows[1]} {'k1' in by_id}'''"]
NEEDING_ALL = [
    "return rows[1:3], len(by_id.keys())",
    "return [row['id'] for row in rows][:2], isinstance(by_id, dict)",
    "return sorted([2, 1], key=lambda n: (rows[n]['id'], by_id['k1']['id']))",
    "rows[0] = 1\n    by_id['a'] = 2\n    return rows[0], by_id['a']",
    "rows = by_id = [1]\n    return rows[0], by_id[0]",
    "return rows[0] in rows, by_id.get('x', default=1)",
    "return f'{rows[0]=} {len(by_id) = }'",
    "len = max\n    return len(rows[0]), by_id['k1']",
    "return eval('rows')[0], rows[0]",
]


def source_of(body):
    return f"def main(rows, by_id):\n    {body}\n"


async def outcomes(bodies):
    found = []
    for body in bodies:
        picking = step("code", "pick", source=source_of(body), inputs={name: f"{{{{ {name} }}}}" for name in GIVEN})
        record = (await run(flow(picking, inputs=dict.fromkeys(GIVEN, "any")), GIVEN)).steps[-1]
        found.append((body, record.output, record.error))
    return found


async def test_code_gives_the_same_outputs_and_errors_as_with_the_whole_table(monkeypatch):
    picked = await outcomes(PICKING + EITHER + NEEDING_ALL)
    monkeypatch.setattr(program, "with_picking", lambda source, lists, objects: Rewritten(source))
    assert picked == await outcomes(PICKING + EITHER + NEEDING_ALL)
    assert picked[0][1] == [ROWS[3], ROWS[-1], ROWS[1], 100, 101]


def test_a_table_is_left_out_only_where_the_code_just_picks_from_it():
    assert [body for body in PICKING if Program.around(source_of(body), GIVEN).tables != GIVEN.keys()] == []
    assert [body for body in NEEDING_ALL if Program.around(source_of(body), GIVEN).tables] == []


@pytest.mark.parametrize("row", ["rows[0]", "list(rows)[0]"])
async def test_no_item_sees_what_another_item_did_to_the_table(row):
    source = f"def main(rows, n):\n    {row}['tags'].append(n)\n    return {row}['tags']"
    changing = step("code", "change", source=source, inputs={"rows": "{{ rows }}", "n": "{{ loop_index }}"})
    outcome = await run(flow(loop("each", 4, changing), inputs={"rows": "list"}), {"rows": ROWS})
    assert outcome.output == [[0, n] for n in range(4)]
