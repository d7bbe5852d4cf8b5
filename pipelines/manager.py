"""Puts a user's own pipelines after ours, whatever their numbers."""

from typing import Any

from scrapy.pipelines import ItemPipelineManager
from scrapy.settings import Settings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from pipelines.allowed_fields import AllowedFieldsPipeline


class PipelineManager(ItemPipelineManager):
    """They see only what may be kept, and what they hand on to an export is checked again."""

    @classmethod
    def _get_mwlist_from_settings(cls, settings: Settings) -> list[Any]:
        ours, theirs = (
            [load_object(each) for each in build_component_list(settings.getdict(name))]
            for name in ("ITEM_PIPELINES_BASE", "ITEM_PIPELINES")
        )
        theirs = [each for each in theirs if each not in ours]
        return [*ours, *theirs, AllowedFieldsPipeline] if theirs else ours
