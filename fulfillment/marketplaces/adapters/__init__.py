from fulfillment.marketplaces.adapters.afternic import Afternic
from fulfillment.marketplaces.adapters.base import Market
from fulfillment.marketplaces.adapters.sedo import Sedo
from fulfillment.marketplaces.adapters.sellerhub import SellerHub

ADAPTERS: dict[str, type[Market]] = {adapter.key: adapter for adapter in (Afternic, Sedo, SellerHub)}
