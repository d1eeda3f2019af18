"""The registrars that the shop can reach by API."""

from fulfillment.registrars.base import Registrar
from fulfillment.registrars.dnsimple import DNSimple
from fulfillment.registrars.dynadot import Dynadot
from fulfillment.registrars.godaddy import GoDaddy
from fulfillment.registrars.namecheap import Namecheap
from fulfillment.registrars.namecom import NameCom
from fulfillment.registrars.porkbun import Porkbun
from fulfillment.registrars.spaceship import Spaceship

ADAPTERS: dict[str, type[Registrar]] = {
    NameCom.key: NameCom,
    GoDaddy.key: GoDaddy,
    Spaceship.key: Spaceship,
    DNSimple.key: DNSimple,
    Dynadot.key: Dynadot,
    Namecheap.key: Namecheap,
    Porkbun.key: Porkbun,
}
