"""The wording of a leaderboard, shared by every format."""

from upliftstudy.assumptions import MEANINGS
from upliftstudy.claims.leaderboard import UNFINISHED, Board, BoardRow
from upliftstudy.errors import counted
from upliftstudy.inference.pairwise import instances_needed

MOST_NAMED = 10
MOST_PAIRS_NAMED = 6


def name(board: Board) -> str:
    return " / ".join(dict.fromkeys(filter(None, (board.family, board.study)))) or "Models"


def objective(board: Board) -> str:
    return f"{board.metric} ({board.better} is better)"


def mean_rank(row: BoardRow) -> str:
    return "" if row.mean_rank is None else f"{row.mean_rank:.2f}"


def rank_interval(row: BoardRow) -> str:
    if row.rank_low is None:
        return ""
    return str(row.rank_low) if row.rank_low == row.rank_high else f"{row.rank_low} to {row.rank_high}"


def left_out(row: BoardRow) -> str:
    counts = {status: getattr(row, status) for status in (*UNFINISHED, "missing")}
    return ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)


def some_of(names: list[str], separator: str = ", ") -> str:
    more = f"{separator}and {len(names) - MOST_NAMED:,} more" if names[MOST_NAMED:] else ""
    return separator.join(names[:MOST_NAMED]) + more


def why_untested(board: Board) -> str:
    """Why no pair could have been told apart, whatever the figures; or nothing."""
    models = sum(row.wins is not None for row in board.rows)
    if board.assumptions.doubts:
        return "An assumption is doubted, so there are no intervals and no pair is tested."
    if models < 2:
        return "There is no pair of models to compare."
    shared = max(pair.wins + pair.ties + pair.losses for pair in board.pairs)
    if shared < (needed := instances_needed(models)) and not any(pair.apart for pair in board.pairs):
        return f"There are too few instances to tell any pair apart: {models:,} models need {needed} or more."
    return ""


def conclusions(board: Board) -> list[str]:
    if reason := why_untested(board):
        return [reason]
    apart = [f"{pair.model} and {pair.baseline}" for pair in board.pairs if pair.apart]
    close = [f"{pair.model} and {pair.baseline}" for pair in board.pairs if not pair.apart]
    if not apart:
        return ["No pair is shown to differ, so any of these models could be the best."]
    best = [row.model for row in board.rows if row.rank_low == 1]
    if not best:
        leading = "Each model is shown to lose to another, so none is the best."
    elif any(row.rank_high == 1 for row in board.rows):
        leading = (
            f"{best[0]} is shown to beat every other {'ranked ' * any(row.wins is None for row in board.rows)}model."
        )
    else:
        leading = f"Could be the best: {some_of(best)}."
    pairs = f"Told apart: {len(apart):,} of {counted(len(board.pairs), 'pair')}."
    if 0 < len(close) <= MOST_PAIRS_NAMED:
        pairs += f" Not told apart: {some_of(close, '; ')}."
    return [leading, pairs]


def assumptions(board: Board, remedies: bool = True) -> list[str]:
    """Those that a reader must weigh: doubted, allowed for, taken on the author's word, or with something seen."""
    texts = []
    for assumption, found in board.assumptions:
        said = found.message if remedies else found.seen
        if found.vouched:
            texts.append(f"Vouched for ({assumption}): {MEANINGS[assumption]}. {found.seen}".strip())
        elif found.seen:
            texts.append(f"{found.status.replace('_', ' ').capitalize()} ({assumption}): {said}")
    return texts


def test(board: Board) -> str:
    return f"signed-rank tests on paired {'log ratios' if board.on_ratios else 'differences'}, with Holm's correction"


def methods(board: Board) -> list[str]:
    texts = [] if why_untested(board) else [f"The ranks hold together at 95%, by {test(board)}."]
    if distance := board.critical_difference:
        texts.append(f"Nemenyi's critical difference is {distance:.2f} mean ranks. It decides nothing here.")
    return texts
