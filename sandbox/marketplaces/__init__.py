"""Three marketplaces at which the seller's names are also for sale. Their controls are those of `World`."""

from functools import partial

from sandbox.http import Route
from sandbox.marketplaces import control
from sandbox.marketplaces.afternic import Afternic
from sandbox.marketplaces.sedo import Sedo
from sandbox.marketplaces.sellerhub import SellerHub
from sandbox.marketplaces.world import World, credentials

__all__ = ["Marketplaces", "credentials"]


class Marketplaces(World):
    @property
    def routes(self) -> list[Route]:
        apis = Afternic(self), Sedo(self), SellerHub(self)
        return [
            *(
                (verb, f"/marketplaces/{api.key}{path}", view)
                for api in apis
                for verb, path, view in api.routes()
            ),
            ("GET", control.PATH, partial(control.show, self)),
            ("POST", control.PATH, partial(control.sell, self)),
        ]
