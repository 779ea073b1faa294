from types import SimpleNamespace

from infill.models.local.scorers import one_line, unsound


def test_one_line_costs_only_where_a_block_was_asked_for():
    assert one_line(SimpleNamespace(context=SimpleNamespace(several_lines=False))) is None
    penalty = one_line(SimpleNamespace(context=SimpleNamespace(several_lines=True)))
    assert penalty("for x in xs:\n    total += x") == 0 < penalty("\ntotal += len(xs)\n")


def test_a_fault_costs_even_at_the_first_character():
    penalty = unsound(SimpleNamespace(control=SimpleNamespace(fault={")": 0}.get)))
    assert penalty("x") == 0 < penalty(")")
