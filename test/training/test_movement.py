import pytest

from crowd_perception import Pipeline, Settings
from crowd_perception.errors import WeightsError
from crowd_perception.evaluation.density import pictures_of
from crowd_perception.evaluation.flow import score_centroids
from crowd_perception.evaluation.forecast import evaluate_forecast
from crowd_perception.io.datasets import read_dataset
from crowd_perception.io.walks import read_walks
from crowd_perception.simulation.flight import Flight, write_walks
from crowd_perception.training.recipe import Recipe
from crowd_perception.training.run import train
from crowd_perception.weights import SHIPPED

SHORT = {"steps": 2, "batch": 2, "crop": 128, "learning_rate": 1e-4}


@pytest.mark.parametrize(("backbone", "form"), [("shared", "sbmo"), ("fcn", "dbmo"), ("mobilecount", "sbso")])
def test_each_centroid_network_trains_and_is_scored(flight, tmp_path, backbone, form):
    data, shared = flight[0].parents[2], backbone == "shared"
    recipe = Recipe(centroids={"backbone": backbone, "form": form}, flow=SHORT | {"sources": [{"path": "."}]})
    weights = train(recipe, data=data, out=tmp_path, start=SHIPPED if shared else None)
    settings = Settings(flow={"weights": str(weights)}, runtime={"backend": "torch"})
    scores = score_centroids(pictures_of(read_dataset(data), every=8), settings)
    assert scores["methods"]["mean_shift"]["mcme"] < 0.08
    assert scores["mcme"] < (0.1 if shared else 1.01)


def test_the_forecaster_is_fine_tuned_on_tables(tmp_path):
    write_walks(Flight(seed=3, jam=True, frames=30, fps=2.5), tmp_path / "data/jam.csv")
    recipe = Recipe(forecast=SHORT | {"sources": [{"path": "."}]})
    weights = train(recipe, data=tmp_path / "data", out=tmp_path / "out", start=SHIPPED)
    settings = Settings(forecast={"weights": str(weights)}, runtime={"backend": "torch"})
    scores = evaluate_forecast(read_walks(tmp_path / "data"), settings)["horizons"]["5"]
    assert scores["model"] < scores["persistence"]


def test_both_streams_train_on_clips_and_are_refused_live(flight, tmp_path):
    data, source = flight[0].parents[2], {"path": ".", "scale": 40, "fps": 2.5}
    recipe = Recipe(forecaster={"streams": "both", "frames": 3}, forecast=SHORT | {"sources": [source]})
    settings = Settings(forecast={"weights": str(train(recipe, data=data, out=tmp_path))})
    assert evaluate_forecast(read_walks(data, scale=40), settings)["patches"]["2 model"]["p_mae_16"] > 0
    with pytest.raises(WeightsError, match="reads pictures"):
        Pipeline(settings)
