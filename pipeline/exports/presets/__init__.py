"""The formats of shops. To add one, write its `Preset` and list it here and in `ExportDefinition.format`."""

from pipeline.exports.presets.base import Preset
from pipeline.exports.presets.google import GoogleMerchant
from pipeline.exports.presets.shopify import Shopify
from pipeline.exports.presets.woocommerce import WooCommerce

PRESETS: dict[str, type[Preset]] = {"shopify": Shopify, "woocommerce": WooCommerce, "google": GoogleMerchant}
