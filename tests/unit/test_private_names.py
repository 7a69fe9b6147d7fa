"""What happens when a library drops a private name that weaksound leans on."""

import asyncio

import pytest
import snakemake.api  # first, or its modules import each other in a circle
import snakemake.io
import torch
from snakemake.dag import DAG

from weaksound.core.devices import has_bfloat16
from weaksound.core.errors import InputError
from weaksound.study.staleness import ignore_dates


@pytest.mark.parametrize("name", ["is_newer", "is_ancient"])
def test_a_snakemake_that_would_keep_stale_results_is_refused(monkeypatch, name):
    monkeypatch.delattr(snakemake.io._IOFile, name)
    with pytest.raises(InputError, match=r"Snakemake 9.*pip install"):
        ignore_dates()


def test_a_snakemake_with_no_check_of_the_clock_still_ignores_dates(monkeypatch):
    monkeypatch.setattr(snakemake.io._IOFile, "is_newer", snakemake.io._IOFile.is_newer)
    monkeypatch.delattr(DAG, "check_output_mtime")
    ignore_dates()
    assert not asyncio.run(snakemake.io._IOFile.is_newer("a new file", 0))


def test_bfloat16_is_asked_for_in_public_then_in_private_and_else_not_used(monkeypatch):
    cpu = torch.device("cpu")
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True, raising=False)
    for answer in (True, False):
        capabilities = {"avx512_bf16": answer}
        monkeypatch.setattr(torch.cpu, "get_capabilities", capabilities.copy, raising=False)
        assert has_bfloat16(cpu) is answer
    monkeypatch.delattr(torch.cpu, "get_capabilities")
    assert has_bfloat16(cpu)
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported")
    assert not has_bfloat16(cpu)
