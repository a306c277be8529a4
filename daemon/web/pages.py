"""The page."""

from fastapi import APIRouter

from topicloom.daemon.web.stores import Stores


def page_routes(stores: Stores) -> APIRouter:
    return APIRouter()
