"""Telling carers of alerts, through any service that Apprise reaches."""

from har_ros.care.messages.addresses import Address, read_addresses
from har_ros.care.messages.messenger import Messenger
from har_ros.care.messages.schedule import MessageSettings, Schedule
from har_ros.care.messages.wording import Message

__all__ = ["Address", "Message", "MessageSettings", "Messenger", "Schedule", "read_addresses"]
