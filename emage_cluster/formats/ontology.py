"""The Gene Ontology's two files: terms in OBO, and annotations in GAF 1 or 2."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from emage_cluster.compendium.genes import Gene
from emage_cluster.compendium.ontology import Annotations, Ontology, Term
from emage_cluster.core.errors import UserError, counted
from emage_cluster.formats.table.files import FilePath, open_sheets
from emage_cluster.formats.table.sheets import TextSheet, quoted

_GAF_ID, _GAF_SYMBOL, _GAF_QUALIFIER, _GAF_TERM, _GAF_NAME, _GAF_SYNONYMS = 1, 2, 3, 4, 9, 10
_TERM_ID = re.compile(r"\w+:\w+")
_STANZAS = ("[Term]", "[Typedef]", "[Instance]")
_USED_TAGS = ("id:", "name:", "namespace:", "alt_id:", "is_a:", "relationship:", "is_obsolete:")


def read_obo(path: FilePath) -> Ontology:
    """Read terms with their `is_a` and `part_of` parents."""
    from obonet.read import get_sections

    lines = ["format-version: 1.2"]
    for number, line in enumerate(map(str.strip, _lines(path)), 1):
        if line.startswith(_USED_TAGS):  # leaving out the others halves the time
            lines.append(line)
        elif line.startswith(_STANZAS):
            lines += ["", line]
        elif line.startswith("["):
            problem = f"found {quoted(line)}; expected {' or '.join(_STANZAS)}"
            raise UserError(problem, where=f"{Path(path).name}, line {number}")
    stanzas = [stanza for stanza in get_sections(iter(lines))[1] if "id" in stanza]
    if not stanzas:
        raise UserError("found no [Term]; expected an OBO file", where=Path(path).name)
    obsolete = frozenset(stanza["id"] for stanza in stanzas if stanza.get("is_obsolete") == "true")
    current = {stanza["id"]: stanza for stanza in stanzas if stanza["id"] not in obsolete}
    terms = {}
    for term, stanza in current.items():
        links = [link.split() for link in stanza.get("relationship", ())]
        parents = [*stanza.get("is_a", ()), *(link[-1] for link in links if "part_of" in link[:1])]
        parents = [parent for parent in parents if parent in current]
        terms[term] = Term(stanza.get("name", term), stanza.get("namespace", ""), parents)
    alternatives = {other: stanza["id"] for stanza in stanzas for other in stanza.get("alt_id", ())}
    return Ontology(terms, alternatives, obsolete)


def read_gaf(path: FilePath) -> Annotations:
    """Read each gene's names and direct annotations. Rows qualified by NOT are left out."""
    numbers: dict[str, int] = {}
    genes: list[Gene] = []
    members = defaultdict(set)
    for line_number, line in enumerate(_lines(path), 1):
        if not line.strip() or line.lstrip('"').startswith("!"):
            continue
        cells = [cell.strip(' "') for cell in line.split("\t")]
        if len(cells) <= _GAF_SYNONYMS or not _TERM_ID.fullmatch(cells[_GAF_TERM]):
            raise UserError(
                f"found {counted(len(cells), 'column')}; expected GAF's 15 or 17, split by tabs, "
                "with a term such as GO:0006012 in the fifth",
                where=f"{Path(path).name}, line {line_number}",
            )
        if (gene := cells[_GAF_ID]) not in numbers:
            numbers[gene] = len(genes)
            aliases = tuple(filter(None, cells[_GAF_SYNONYMS].split("|")))
            genes.append(Gene(gene, cells[_GAF_SYMBOL], aliases, cells[_GAF_NAME]))
        if "NOT" not in cells[_GAF_QUALIFIER].upper().split("|"):
            members[cells[_GAF_TERM]].add(numbers[gene])
    if not members:
        raise UserError("found no annotations; expected a GAF file", where=Path(path).name)
    return Annotations(genes, dict(members))


def _lines(path: FilePath) -> Iterator[str]:
    sheet = next(open_sheets(path), None)
    if not isinstance(sheet, TextSheet):
        raise UserError("found a workbook; expected text", where=Path(path).name)
    return sheet.lines()
