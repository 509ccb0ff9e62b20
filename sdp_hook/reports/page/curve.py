"""Draws the track record: the share of later fixes found against the share of the code read."""

from xml.etree import ElementTree

import pygal

from sdp_hook.forecast.model import CURVE_SHARES, TrackRecord

ORDERS = {
    "sdp": "sdp’s reading plan",
    "size": "Largest files first",
    "hotspots": "Hotspots first",
    "recent fixes": "Recently fixed first",
}
_SHOWN_SHARE = 0.5  # nobody reads further


def curve_svg(record: TrackRecord) -> str:
    """The page's style sheet colours it: `serie-N` is the Nth of ORDERS."""
    chart = pygal.XY(
        width=640,
        height=360,
        margin=8,
        margin_right=20,
        range=(0, 1),
        xrange=(0, _SHOWN_SHARE),
        x_title="Share of the code read",
        y_title="Later fixes found",
        show_dots=False,
        show_legend=False,
        show_x_guides=True,
        css=[],
        js=[],
    )
    chart.x_labels = [{"value": tenth / 10, "label": f"{tenth / 10:.0%}"} for tenth in range(6)]
    chart.y_labels = [{"value": quarter / 4, "label": f"{quarter / 4:.0%}"} for quarter in range(5)]
    for name, title in ORDERS.items():
        points = zip(CURVE_SHARES, record.curves[name], strict=True)
        chart.add(title, [point for point in points if point[0] <= _SHOWN_SHARE])
    drawn = ElementTree.fromstring(chart.render())
    # Its own styles, script and random id would defeat the page's policy and make every run differ.
    svg = ElementTree.Element("svg", viewBox=drawn.attrib["viewBox"])
    svg.extend(drawn.findall("{*}g"))
    for element in svg.iter():
        element.tag = element.tag.rpartition("}")[2]
    for parent in list(svg.iter()):
        parent[:] = [child for child in parent if child.tag != "title" and "style" not in child.attrib]
    return ElementTree.tostring(svg, encoding="unicode")
