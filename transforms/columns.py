"""Small steps between Arrow columns and NumPy."""

import functools
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from emolex.transforms.text import fold_all

Mask = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]

# Joins the parts of a key. No term holds it.
SEPARATOR = "\x1f"


def column(table: pa.Table, name: str) -> pa.Array:
    chunked = table[name]
    return chunked.chunk(0) if chunked.num_chunks == 1 else chunked.combine_chunks()


def numbers(values: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    return np.asarray(values)


def codes(table: pa.Table, name: str) -> tuple[Ints, pa.Array]:
    """A dictionary column as its codes and the values that they stand for."""
    encoded = column(table, name)
    return numbers(encoded.indices), encoded.dictionary


def used_codes(table: pa.Table, name: str) -> tuple[Ints, pa.Array]:
    """As `codes`, renumbered without the values that no row has any longer."""
    indices, values = codes(table, name)
    used = np.bincount(indices, minlength=len(values)) > 0
    return (np.cumsum(used) - 1)[indices], values.filter(used)


def join_text(*parts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, SEPARATOR)


def entry_keys(table: pa.Table) -> pa.Array:
    """What makes two rows the same entry."""
    return fold_all(join_text(column(table, "term"), column(table, "sense")))


def first_true(mask: pa.Array) -> int | None:
    return int(pc.index(mask, True).as_py()) if pc.any(mask).as_py() else None


def count_votes(groups: Ints, group_count: int, answers: Ints, option_count: int) -> Ints:
    """Counts with a row per group and a column per option."""
    cells = np.multiply(groups, option_count, dtype=np.intp)
    cells += answers
    return np.bincount(cells, minlength=group_count * option_count).reshape(group_count, option_count)


def strongest_majority(votes: Ints) -> Ints:
    """The most chosen of the four levels in each row of counts. A tie goes to the stronger."""
    # With each level in the low bits of its count, one maximum finds both. `argmax` is slow on short rows.
    ranks = (counts << 2 | level for level, counts in enumerate(votes.T))
    strongest: Ints = functools.reduce(np.maximum, ranks) & 3
    return strongest


def sum_by_key(tables: list[pa.Table]) -> pa.Table:
    """Adds up the other columns of these tables by their first."""
    rows = pa.concat_tables(tables)
    key, *counts = rows.column_names
    encoded = column(rows, key).dictionary_encode()
    groups, sums = numbers(encoded.indices), {}
    for name in counts:
        values = numbers(rows[name])
        sums[name] = np.zeros(len(encoded.dictionary), values.dtype)
        rows_with_any = np.flatnonzero(values != 0)
        np.add.at(sums[name], groups[rows_with_any], values[rows_with_any])
    return pa.table({key: encoded.dictionary, **sums})
