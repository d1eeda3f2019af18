"""One registry of names behind the registrars' APIs and RDAP. Its controls are those of `World`."""

from functools import partial

from sandbox.http import Route
from sandbox.registrars import control, rdap
from sandbox.registrars.dnsimple import DNSimple
from sandbox.registrars.dynadot import Dynadot
from sandbox.registrars.godaddy import GoDaddy
from sandbox.registrars.namecheap import Namecheap
from sandbox.registrars.namecom import NameCom
from sandbox.registrars.porkbun import Porkbun
from sandbox.registrars.spaceship import Spaceship
from sandbox.registrars.world import RegistryRefusal, World, credentials

__all__ = ["Registry", "RegistryRefusal", "credentials"]


class Registry(World):
    @property
    def routes(self) -> list[Route]:
        apis = [api(self) for api in (NameCom, GoDaddy, Spaceship, DNSimple, Dynadot, Namecheap, Porkbun)]
        return [
            *(
                (verb, f"/registrars/{api.key}{path}", view)
                for api in apis
                for verb, path, view in api.routes()
            ),
            ("GET", "/rdap/domain/{name}", partial(rdap.look_up, self)),
            ("GET", control.PATH, partial(control.show, self)),
            ("POST", control.PATH + "/{action}", partial(control.act, self)),
        ]
