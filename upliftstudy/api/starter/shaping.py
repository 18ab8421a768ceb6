"""The `data` section that a table needs, and whether it holds runs, splits of one sample or printed summaries."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any, Literal

import polars as pl

from upliftstudy.api.starter import hints
from upliftstudy.api.starter.asking import Interview, Noted, values_of
from upliftstudy.api.starter.previewing import opened
from upliftstudy.api.starter.widening import levels_of, listed, role_of_columns, settings_columns
from upliftstudy.assumptions import vouchable
from upliftstudy.errors import InputError, listing
from upliftstudy.spec.base import as_list
from upliftstudy.spec.data import Wide
from upliftstudy.spec.source import Source
from upliftstudy.spec.validation import validated
from upliftstudy.tables import layouts
from upliftstudy.tables.results import KEY, OK, ROLES, STAGES, ResultTable
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.steps import with_file_column
from upliftstudy.tables.steps.deriving import with_derived
from upliftstudy.tables.steps.lengthening import layout_of, lengthened
from upliftstudy.tables.totals.by_name import named_as_totals

FEWEST_INSTANCES = 3
_ORDER = ("sheet", "table", "header", "file_column", "wide", "derive", "columns", "ok", "summaries", "where")


class Shape:
    """Each step adds to the section, and applies what it added to the stack."""

    def __init__(self, pattern: str, interview: Interview) -> None:
        self.interview, self.given = interview, interview.given
        tables, opening = opened(pattern, interview)
        self.stack = Stack(layouts.with_our_names(tables))
        self.design: Literal["instance", "split", "published"] = "instance"
        self.roles: dict[str, Any] = {}
        self.where: dict[str, Noted] = {}
        self._data: dict[str, Any] = {"columns": self.roles, "where": self.where} | opening
        self.assume: list[str] = [*vouchable((self.given.get("assume") or "").split())]
        self._settings = [] if self.given.get("instance") or self._has_models() else settings_columns(self.stack)
        named = ",".join(self.given.get(role) or "" for role in ("instance", "model")).split(",")
        in_roles = {*self._settings, *(self.stack.find(name) for name in named if name.strip())}
        self.measured = [column for column in hints.measured(self.stack) if column not in in_roles]
        if self.stack.find("metric") and self.stack.find("value"):
            self.roles |= {role: self.stack.column(role) for role in ("metric", "value")}
        self._spreads = hints.spreads(self.stack, self.measured)
        beside = {column for spread in self._spreads for column in spread.columns}
        self.measured = [column for column in self.measured if column not in beside]
        self._lengthen()
        self._name_instances()
        self._name_models()
        if self.columns_of("model"):
            self._place_seeds()
        self.measured = [column for column in self.measured if column not in self._keys()]
        self._read_statuses()
        self._leave_out_totals()
        self._choose_design()

    @property
    def data(self) -> dict[str, Any]:
        return {key: self._data[key] for key in _ORDER if self._data.get(key)}

    def columns_of(self, role: str) -> list[str]:
        if role in self.roles:
            return list(as_list(values_of(self.roles).get(role)) or [])
        return [found] if (found := self.stack.find(role)) else []

    def _keys(self) -> list[str]:
        return list(dict.fromkeys(column for role in (*ROLES, "metric") for column in self.columns_of(role)))

    def _free_labels(self) -> list[str]:
        taken = {*self._keys(), *self.measured, *(column for spread in self._spreads for column in spread.columns)}
        taken |= {column for column in self.stack.columns[:1] if hints.numbers_the_rows(self.stack, column)}
        return [column for column in self.stack.columns if column not in taken and hints.is_label(self.stack, column)]

    def count(self, columns: list[str]) -> int:
        return pl.DataFrame([self.stack.labels(one) for one in dict.fromkeys(columns)]).n_unique() if columns else 1

    def _tells_apart(self, column: str) -> bool:
        return self.count([*self._keys(), column]) > self.count(self._keys())

    def _lengthen(self) -> None:
        labels, stack, interview = self._free_labels(), self.stack, self.interview
        forced = any(map(self.given.get, ("wide", "columns", "levels")))
        if "metric" in self.roles and not forced:
            return
        flat = self.given.get("columns") and not self.given.get("levels")
        if levels := None if flat else levels_of(stack, self.measured, labels, interview):
            wide: dict[str, Any] = {"levels": levels}
        elif forced or self._looks_wide(labels):
            names = hints.alike(stack, self.measured)
            if len(names) < 2:
                raise InputError(f"a wide table has several columns of numbers, but this has {listing(names)}.")
            role = role_of_columns(stack, names, labels, interview)
            if role.value == "repeats" and not self._has_models():
                self._files_as("model")
            wide = {role.value: Noted(listed(stack, names), role.comment)}
        else:
            return
        if not levels or "metric" not in levels.value:
            question = f"Which metric do the columns {listing(hints.alike(stack, self.measured), 4)} hold?"
            wide["value"] = interview.ask("wide", question, "score")
        self._data["wide"] = wide
        named = [name.strip() for role in ("instance", "model") for name in (self.given.get(role) or "").split(",")]
        stub = [*takewhile(labels.__contains__, stack.columns), *self._settings, *named] if levels else []
        layout = layout_of(stack, validated(Wide, Source("wide", values_of(wide))), stub)
        used = {*layout.taken, *labels, *named, *self._settings, *self._keys()}
        if hints.is_printed(stack) and (
            left := [one for one in stack.columns if one not in used and stack.distinct(one)]
        ):
            interview.assume("wide", None, f"The figures in {listing(left)} are left out.")
        # The metric that most columns hold comes first.
        held = Counter(metric for own in layout.columns.values() for metric in own)
        self.stack, self.measured = lengthened(stack, layout), [metric for metric, _ in held.most_common()]
        self._spreads = hints.spreads(self.stack, self.measured)

    def _looks_wide(self, labels: list[str]) -> bool:
        names = self.measured
        if hints.is_printed(self.stack):
            # Arrows on all the columns may be on data sets, but arrows that differ are on metrics.
            mixed = {"↑", "↓"} <= set("".join(names := hints.alike(self.stack, names)))
            names = names if mixed else [*map(hints.bare, names)]
        if len(names) < 2 or any(map(hints.like_a_metric, names)):
            return False
        if self._has_models():  # Beside a column of models, other names are as likely to be metrics as data sets.
            has_instances = self.given.get("instance") or hints.named_like("instance", labels)
            return hints.is_printed(self.stack) and not has_instances
        usual = {column for role in ("instance", "fold", "seed") for column in hints.named_like(role, labels)}
        varied = [column for column in labels if len(self.stack.distinct(column)) > 1]
        return bool(self.given.get("instance")) or len(set(varied) - usual - set(self._settings)) <= 1

    def _ask_columns(self, role: str, meaning: str, default: str) -> None:
        question = f"Which columns, joined by commas, name {meaning}?"
        choices = "" if default else f" There are {listing(self.stack.columns, 30)}."
        answer = self.interview.ask(role, question + choices, default)
        names = [answer.value] if self.stack.find(answer.value or "") else (answer.value or "").split(",")
        found = [self.stack.column(name.strip()) for name in names if name.strip()]
        self.roles[role] = replace(answer, value=found[0] if len(found) == 1 else found or None)

    def _files_as(self, role: str) -> bool:
        if len(self.stack.tables) == 1:
            return False
        self.stack = with_file_column(self.stack, role)
        self._data["file_column"] = self.interview.assume(role, role, f"Each file is taken to hold one {role}.")
        return True

    def _name_instances(self) -> None:
        if self.stack.find("instance") and not self.given.get("instance"):
            return
        labels = self._free_labels()
        spoken_for = {one for role in ("model", "fold", "seed") for one in hints.named_like(role, labels)}
        spoken_for |= {self.stack.find(one.strip()) or "" for one in (self.given.get("model") or "").split(",")}
        others = [one for one in labels if one not in spoken_for and len(self.stack.distinct(one)) > 1]
        keys = [*self._keys(), *(one for one in labels if one in spoken_for)]
        likely = hints.named_like("instance", labels) or others[: "wide" in self._data]
        if hints.is_printed(self.stack) and self._has_models() and (needed := self._telling_apart(keys, others)):
            likely = [",".join(needed)]
        likely = [",".join(self._settings)] if self._settings and "wide" in self._data else likely
        if self.given.get("instance") or likely:
            self._ask_instance(likely[0] if likely else "")
        elif not self._has_models():
            if len(others) > 1 and len(self.stack.tables) == 1:
                self._ask_instance()
        elif self.count(keys) < self.stack.height and not self._files_as("instance") and others:
            self._ask_instance()

    def _telling_apart(self, keys: list[str], labels: list[str]) -> list[str]:
        """A paper prints each result once, so these are what it takes to name a row, as a data set and a horizon."""
        needed: list[str] = []
        for label in labels:
            needed += [label] * (self.count([*keys, *needed, label]) > self.count([*keys, *needed]))
        return needed

    def _ask_instance(self, default: str = "") -> None:
        self._ask_columns("instance", "one data set or realization", default)

    def _has_models(self) -> bool:
        named = self.stack.find("model") or hints.named_like("model", self.stack.columns)
        return bool(self.given.get("model") or named)

    def _name_models(self) -> None:
        if self.stack.find("model") and not self.given.get("model"):
            return
        labels = self._free_labels()
        likely = hints.named_like("model", labels)
        if self.given.get("model") or likely or not self._files_as("model"):
            labels = [one for one in labels if self._tells_apart(one)] if len(labels) > 1 else labels
            only = [one for one in labels if not hints.named_like("seed", [one]) + hints.named_like("fold", [one])]
            if hints.is_printed(self.stack) and len(only) > 1:
                only = [",".join(self._telling_apart(self._keys(), only))]
            self._ask_columns("model", "the model", (likely or only * (len(only) == 1) or [""])[0])

    def _place_seeds(self) -> None:
        """Gives a role to whatever tells a model's rows apart within an instance."""
        if "instance" in self.roles and not self.columns_of("instance"):
            return
        if not self.columns_of("fold"):
            for fold in filter(self._tells_apart, hints.named_like("fold", self._free_labels())[:1]):
                self.roles["fold"] = fold
        # A split called train or test is a part of the sample, and no draw.
        numbered = (one for one in self._free_labels() if self._is_numbered(one))
        seed = next(filter(self._tells_apart, hints.named_like("seed", numbered)), None)
        if not seed or self.columns_of("repeat"):
            self._keep_one_setting()
        if not seed and not self.where and not self.columns_of("repeat") and self._has_duplicates():
            seed = self._number_the_rows()
        if seed:
            self._ask_about(seed)
        self._keep_one_setting()

    def _is_numbered(self, column: str) -> bool:
        held = self.stack.labels(column).drop_nulls().unique(maintain_order=True)
        return bool((held.str.contains(r"\d") | held.is_in(named_as_totals(held.to_list()))).all())

    def _has_duplicates(self) -> bool:
        return self.count([*self._keys(), *self.where]) < self.stack.height

    def _keep_one_setting(self) -> None:
        if not self._has_duplicates():
            return
        for column in self._free_labels():
            held = self.stack.distinct(column)
            if len(held) <= 20 and self.count([*self._keys(), column]) == self.stack.height:
                kept = "test" if "test" in held else held[0]
                why = f'"{column}" tells rows of one model apart, so one value is kept, of {listing(held)}.'
                self.where[column] = self.interview.assume("where", kept, why)
                return

    def _number_the_rows(self) -> str | None:
        if self.stack.find("run") or self.columns_of("fold") or (self._free_labels() and "wide" not in self._data):
            return None
        keys = ", ".join(f'"{column}"' for column in self._keys())
        self._data["derive"] = derive = {"run": f"ROW_NUMBER() OVER (PARTITION BY {keys})"}
        self.stack, _ = with_derived(self.stack, derive)
        return "run"

    def _ask_about(self, seed: str) -> None:
        instance, unit = self.columns_of("instance"), self.given.get("unit")
        if not self.given.get("seeds") and (unit == "split" or (unit in ("instance", seed) and not instance)):
            answer = Noted("splits" if unit == "split" else "data")
        else:
            question = (
                f'Does each "{seed}" draw new data, or split or refit one sample again (data or splits)? Only new '
                'data may be part of "instance".'
            )
            answer = self.interview.ask("seeds", question, "splits", ("data", "splits"))
        if answer.value == "data":
            self.roles["instance"] = [*instance, seed] if instance else seed
            self.assume = sorted({*self.assume, "independent_units"})
        elif not self.columns_of("repeat"):
            self.roles["repeat"] = replace(answer, value=seed)

    def _leave_out_totals(self) -> None:
        by_value = self._totals_by_value()
        for column in (column for role in KEY for column in self.columns_of(role)):
            held = self.stack.labels(column).drop_nulls().unique(maintain_order=True).to_list()
            totals = named_as_totals(held, of_models=column in self.columns_of("model"))
            totals += [label for label in held[1:] if label.startswith("Δ")] if hints.is_printed(self.stack) else []
            if totals := list(dict.fromkeys([*totals, *by_value.get(column, ())])):
                why = f"{listing(totals)} is taken to sum up other rows."
                self.where[column] = self.interview.assume("where", {"not": totals}, why)

    def _totals_by_value(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        with suppress(InputError):  # While a role is still open, there is no result table to search.
            roles = {role: self.columns_of(role) for role in (*KEY, "metric", "value") if self.columns_of(role)}
            table = ResultTable(self.stack.tables, roles | {"stage": [], "status": []}, needs_instance=False)
            for total in table.totals:
                if len(columns := table.columns_of(total.column)) == 1:
                    found.setdefault(columns[0], []).append(total.label)
        return found

    def _read_statuses(self) -> None:
        def held(role: str) -> set[str]:
            return {label.lower() for label in self.stack.distinct(role)} if self.stack.find(role) else set()

        if held("stage") - set(STAGES):
            self.roles["stage"] = None
        if held("status") and held("status").isdisjoint(OK) and not self.stack.labels("status").null_count():
            usual = self.stack.labels("status").mode().min()
            question = f"Which status counts, of {listing(sorted(held('status')))}?"
            self._data["ok"] = self.interview.ask("ok", question, str(usual))

    def _choose_design(self) -> None:
        unit, instance = self.given.get("unit"), self.columns_of("instance")
        if self.roles.get("instance") and not instance:
            return
        few = self.count(instance) < FEWEST_INSTANCES and not unit
        divided = any(self.count(self.columns_of(role)) > 1 for role in ("repeat", "fold"))
        in_cells = any(not spread.columns and spread.metric == self.measured[0] for spread in self._spreads)
        if in_cells and unit not in (None, "published", "split"):
            self._describe_spreads()
        elif unit == "published" or self.given.get("spread") or in_cells or (self._spreads and few and not divided):
            self.design = "published"
            self._describe_spreads()
        elif unit == "split" or (few and divided):
            self.design = "split"
        elif not instance:
            self._ask_instance()
        if self.design != "instance" and self.count(instance) > 1:
            for column in instance:
                first = self.stack.labels(column)[0]
                why = f'"unit: {self.design}" is for one data set at a time, of {listing(self.stack.distinct(column))}.'
                self.where[column] = self.interview.assume("where", first, why)

    def _describe_spreads(self) -> None:
        wanted = self.given.get("spread")
        fitting = [one for one in self._spreads if one.kind == wanted] or [
            one
            for one in self._spreads
            if not wanted or (one.kind == "unknown" and not (wanted == "interval" and one.columns))
        ]
        if not fitting:
            raise InputError(
                f"found no {wanted or 'spread'} in {self.stack.name}. Name its column after the metric, as in auc_se, "
                "auc_sd, or auc_low and auc_high, or write cells like 0.53 ± 0.02."
            )
        first = min(fitting, key=lambda one: self.measured.index(one.metric))
        alike = {one.metric: one.columns for one in reversed(fitting) if one.kind == first.kind}
        self.measured = [column for column in self.measured if column in alike]
        spread = Noted(first.kind)
        if first.kind == "unknown":
            kinds = ("se", "sd") if first.columns else ("se", "sd", "interval")
            question = f'What is the spread beside "{first.metric}" ({", ".join(kinds)})? se gives the widest interval.'
            spread = self.interview.ask("spread", question, "se", kinds)
        summaries: dict[str, Any] = {"spread": spread}
        if spread.value == "sd" or self.given.get("runs"):
            runs = self.interview.ask("runs", "Over how many runs is each deviation taken (a number or a column)?")
            count = runs.value and (int(runs.value) if runs.value.isdecimal() else self.stack.column(runs.value))
            summaries["n"] = replace(runs, value=count)
        beside = {metric: columns[0] if len(columns) == 1 else columns for metric, columns in alike.items() if columns}
        self._data["summaries"] = summaries | {"columns": dict(reversed(beside.items()))}
