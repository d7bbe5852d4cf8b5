"""What is kept of WooCommerce's answers. Plugins add much more, and write empty values freely."""

from html import unescape
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator


def _as_list(value: Any) -> Any:
    """PHP writes a list with gaps in its keys as an object."""
    return list(value.values()) if isinstance(value, dict) else value


Id = Annotated[int, Field(gt=0, lt=2**63)]
Text = Annotated[str, AfterValidator(lambda text: text.replace("\0", "").strip())]
Name = Annotated[Text, AfterValidator(lambda text: " ".join(unescape(text).split()))]
Listed = BeforeValidator(_as_list)


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_values(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v or (v is not False and v == 0)}


class Image(Record):
    src: Text = ""
    alt: Name = ""


class Term(Record):
    id: int = 0
    name: Name = ""
    slug: Text = ""


class Category(Term):
    parent: int = 0
    description: Text = ""
    image: Image | None = None


class Attribute(Record):
    id: int = 0
    name: Name = ""
    variation: bool = False
    options: Annotated[list[Name], Listed] = []
    option: Name = ""
    """A variation's. Empty means any."""


class Dimensions(Record):
    length: Text = ""
    width: Text = ""
    height: Text = ""


class Sellable(Record):
    id: Id
    status: Text = "publish"
    sku: Text = ""
    global_unique_id: Text = ""
    price: Text = ""
    regular_price: Text = ""
    sale_price: Text = ""
    manage_stock: bool | str = False
    stock_quantity: float | None = None
    stock_status: Text = "instock"
    backorders: Text = "no"
    weight: Text = ""
    virtual: bool = False
    downloadable: bool = False
    tax_status: Text = "taxable"
    description: Text = ""
    attributes: Annotated[list[Attribute], Listed] = []


class Variation(Sellable):
    image: Image | None = None


class Product(Sellable):
    name: Name = ""
    slug: Text = ""
    permalink: Text = ""
    type: Text = "simple"
    catalog_visibility: Text = "visible"
    short_description: Text = ""
    dimensions: Dimensions | None = None
    categories: Annotated[list[Term], Listed] = []
    tags: Annotated[list[Term], Listed] = []
    brands: Annotated[list[Term], Listed] = []
    images: Annotated[list[Image], Listed] = []
    variations: Annotated[list[Any], Listed, AfterValidator(lambda ids: [0] * len(ids))] = []
    unreadable: Text = ""
    """Our own: the field that had an unexpected form, if the record could not be read."""


class Variations(Record):
    records: list[Variation] = []
    total: int = 0
    """As the store counts them."""
