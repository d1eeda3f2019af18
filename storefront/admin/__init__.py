from storefront.admin import enquiries, groups, offers, people, private_links, tokens

__all__ = ["enquiries", "groups", "offers", "people", "private_links", "tokens"]
