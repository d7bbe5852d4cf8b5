"""Gives each category a tag that selects its products, and those of the categories below it."""

from collections import Counter
from collections.abc import Iterable

from spiders.todas.migration.addresses import slug_of
from spiders.todas.migration.records import Category, Term

_LONGEST_TAG = 200


def as_tag(name: str) -> str:
    return name.replace(", ", " ").replace(",", ".")


class Tree:
    def __init__(self, categories: list[Category], other_tags: Iterable[str]) -> None:
        self._by_id = {category.id: category for category in categories}
        self.tags: dict[int, str] = {}
        # Shopify tells tags apart by neither case nor punctuation.
        taken = {"", *map(slug_of, other_tags)}
        names = Counter(slug_of(category.name) for category in categories)
        for category in categories:
            path = " > ".join(each.name for each in self.line(category))
            plain = [category.name] if names[slug_of(category.name)] == 1 else []
            for name in (*plain, path, f"Category: {path}", f"Category {category.id}: {path}"):
                tag = as_tag(name)[:_LONGEST_TAG].strip()
                if tag[:1].isalnum() and slug_of(tag) not in taken:
                    break
            taken.add(slug_of(tag))
            self.tags[category.id] = tag

    def line(self, category: Category) -> list[Category]:
        """From the top down to it."""
        line = [category]
        while (parent := self._by_id.get(line[0].parent)) and parent not in line:
            line.insert(0, parent)
        return line

    def tags_for(self, ticked: list[Term]) -> list[str]:
        tags = []
        for term in ticked:
            if category := self._by_id.get(term.id):
                tags += [self.tags[each.id] for each in reversed(self.line(category))]
            else:
                tags.append(term.name)
        return tags
