"""Questions on Wikipedia articles, with the articles as the folder and no language model.

Each question is asked twice: of the whole folder, where the excerpt must hold the gold answer,
and with its article taken out, where it must be declined. Settings were chosen on the articles at
even positions. The others are held out: their figures are shown, but never their text.
"""

import argparse
import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.knowledge_baseline import Baseline
from bot.encoder.loader import load
from bot.encoder.source import DEFAULT
from skills.core.encoder import Encoder
from skills.knowledge.folder import Folder

FILE = "xquad_de.jsonl"
HALVES = {"even (settings chosen here)": 0, "odd (held out)": 1}
DECLINED_TARGET = 0.9


@dataclass(slots=True)
class Article:
    name: str
    paragraphs: list[str] = field(default_factory=list)
    questions: list[tuple[str, str]] = field(default_factory=list)
    """Each with its gold answer."""

    def write(self, path: Path) -> None:
        heading = f"# {self.name.replace('_', ' ')}"
        path.write_text("\n\n".join([heading, *self.paragraphs]), encoding="utf-8")


Results = list[tuple[bool, bool]]
"""For each question of an article: answered, and declined without the article."""


def read_articles(path: Path) -> list[Article]:
    articles: dict[str, Article] = {}
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        article = articles.setdefault(row["article"], Article(row["article"]))
        article.paragraphs.append(row["paragraph"])
        article.questions += [(one["question"], one["answer"]) for one in row["questions"]]
    return list(articles.values())


def holds(excerpt: str, answer: str) -> bool:
    return " ".join(answer.split()) in " ".join(excerpt.split())


async def search_results(articles: Sequence[Article], encoder: Encoder | None) -> list[Results]:
    with TemporaryDirectory() as temporary:
        root = Path(temporary)
        paths = [root / f"{number:02}.md" for number in range(len(articles))]
        for article, path in zip(articles, paths, strict=True):
            article.write(path)
        async with Folder(root, root / ".cache.db") as folder:
            if encoder:
                await folder.use(encoder)
            return [await _ask(folder, *pair) for pair in zip(articles, paths, strict=True)]


async def _ask(folder: Folder, article: Article, path: Path) -> Results:
    await folder.settled()
    answered = []
    for question, answer in article.questions:
        matches = (await folder.look_up(question)).matches
        answered.append(bool(matches) and holds(matches[0].excerpt, answer))
    await asyncio.to_thread(path.unlink)
    await folder.settled()
    declined = [not (await folder.look_up(question)).matches for question, _ in article.questions]
    article.write(path)
    return list(zip(answered, declined, strict=True))


def baseline_results(articles: Sequence[Article]) -> list[Results]:
    """Its threshold is the one that meets the target for declining on the even articles."""
    whole = Baseline([text for article in articles for text in article.paragraphs])
    present, absent = [], []
    for article in articles:
        rest = Baseline([text for one in articles if one is not article for text in one.paragraphs])
        present.append([(*whole.best(question), answer) for question, answer in article.questions])
        absent.append([rest.best(question)[0] for question, _ in article.questions])
    threshold = np.quantile(np.concatenate(absent[::2]), DECLINED_TARGET)
    return [
        [
            (score > threshold and holds(excerpt, answer), other <= threshold)
            for (score, excerpt, answer), other in zip(found, others, strict=True)
        ]
        for found, others in zip(present, absent, strict=True)
    ]


def report(name: str, results: list[Results]) -> None:
    print(name)
    for half, start in HALVES.items():
        pairs = [pair for article in results[start::2] for pair in article]
        answered, declined = np.mean(pairs, axis=0)
        print(f"  {half}: {answered:.1%} answered, {declined:.1%} declined, {len(pairs)} questions")


async def measure(articles: Sequence[Article]) -> None:
    report("Character TF-IDF", baseline_results(articles))
    report("Gemerkt without the encoder", await search_results(articles, None))
    encoder = await load(DEFAULT, lambda percent: None)
    report("Gemerkt with the encoder", await search_results(articles, encoder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder that holds {FILE}")
    asyncio.run(measure(read_articles(parser.parse_args().data / FILE)))


if __name__ == "__main__":
    main()
