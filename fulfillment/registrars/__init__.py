"""The registrars that the shop can reach by API."""

from fulfillment.registrars.base import Registrar
from fulfillment.registrars.dnsimple import DNSimple
from fulfillment.registrars.godaddy import GoDaddy
from fulfillment.registrars.namecom import NameCom
from fulfillment.registrars.spaceship import Spaceship

ADAPTERS: dict[str, type[Registrar]] = {
    NameCom.key: NameCom,
    GoDaddy.key: GoDaddy,
    Spaceship.key: Spaceship,
    DNSimple.key: DNSimple,
}
