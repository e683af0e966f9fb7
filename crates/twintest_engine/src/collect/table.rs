//! Works out the rows of an `each` or `for` table.

use super::{Collection, Row};
use crate::eval::{Call, Op, Value, Values};
use crate::runner::Rows;
use crate::syntax::{Kind, Node};

/// A table that is waiting for its title. It is read only then.
#[derive(Clone, Copy)]
pub(super) struct Table<'t> {
    pub(super) value: Value<'t>,
    /// The call that was given it.
    pub(super) at: Node<'t>,
    rows: Rows,
    /// The number of columns, if it is a tagged template.
    columns: Option<usize>,
}

impl<'t> Table<'t> {
    pub(super) fn new(ev: &mut Collection<'t>, rows: Rows, call: &Call<'t>) -> Table<'t> {
        let table = Table { value: call.argument(0), at: call.at, rows, columns: None };
        let heading = ev.heap.array(table.value).and_then(|strings| strings.first()?.as_str());
        let Some(heading) = heading.filter(|_| call.arguments.len() > 1) else { return table };
        let heading = heading.trim().lines().next().unwrap_or_default().replace([' ', '\r'], "");
        let names: Vec<_> =
            heading.split('|').filter_map(|name| ev.string(name).as_str()).collect();
        let records = call.arguments[1..].chunks_exact(names.len());
        let records = records
            .map(|cells| ev.record(names.iter().copied().zip(cells.iter().copied()), call.at))
            .collect();
        Table { value: ev.array(records, call.at), columns: Some(names.len()), ..table }
    }

    /// The rows, each after the element that it came from. `None` if they cannot be read.
    pub(super) fn read(self, ev: &mut Collection<'t>) -> Option<Vec<(Value<'t>, Row<'t>)>> {
        let table = ev.force(self.value);
        let elements = ev.elements(table, self.at)?;
        let values: Vec<_> =
            elements.iter().map(|&element| ev.heap.unconditional(element)).collect();
        let is_scalar = |ev: &Collection<'t>, row| ev.heap.is_array(row) == Some(false);
        let spreads = self.rows == Rows::Spread
            && (ev.host.runner.spreads_mixed_rows
                || !values.iter().any(|&row| is_scalar(ev, row))
                    && values.iter().all(|&row| {
                        let row = ev.try_force(row);
                        !is_scalar(ev, row)
                    }));
        ev.host.tables += 1;
        let (table, written) = (ev.host.tables, self.written(ev, values.len()));
        let rows = values.into_iter().enumerate().map(|(index, value)| {
            let forced = spreads.then(|| ev.try_force(value)).filter(|&row| !is_scalar(ev, row));
            let cells = forced.map(|row| ev.certain_elements(row));
            let is_guess = matches!(cells, Some(None));
            let arguments = match cells {
                Some(Some(cells)) => cells.into(),
                Some(None) => Values::from_iter([value, ev.term(Op::Spread, [value], self.at)]),
                None => Values::from_iter([value]),
            };
            let own = || ev.heap.get(value).filter(|it| it.is_data()).map(|it| [it.origin; 2]);
            let written = written.as_ref().map_or_else(own, |rows| Some(rows[index]));
            let takes_context = self.rows == Rows::Whole;
            (
                elements[index],
                Row {
                    table,
                    source: self.value,
                    index: index as u32,
                    value,
                    written,
                    arguments,
                    takes_context,
                    is_guess,
                },
            )
        });
        Some(rows.collect())
    }

    /// Where each row is written, if the table lists them one by one.
    fn written(self, ev: &mut Collection<'t>, count: usize) -> Option<Vec<[Node<'t>; 2]>> {
        let rows: Vec<_> = match self.columns {
            Some(columns) if self.at.kind() == Kind::Tagged => {
                let cells: Vec<_> = self.at.parts::<2>()[1].children().skip(1).step_by(2).collect();
                cells.chunks_exact(columns).map(|row| [row[0], row[columns - 1]]).collect()
            }
            _ => {
                let table = ev.force(self.value);
                let literal = ev
                    .heap
                    .get(table)
                    .filter(|it| it.changes == 0 && it.origin.kind() == Kind::Array)?
                    .origin;
                literal
                    .children()
                    .map(|row| (row.kind() != Kind::Spread).then_some([row; 2]))
                    .collect::<Option<_>>()?
            }
        };
        (rows.len() == count).then_some(rows)
    }
}
