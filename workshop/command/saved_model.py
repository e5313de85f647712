"""Where a command's model is kept, and whether the one that is there will do."""

from argparse import Namespace
from pathlib import Path

from neural_network import Data, Problem, Run, Settings
from workshop.command.flags import setting_flags
from workshop.command.train import train_and_save
from workshop.datasets import load_data, path_of
from workshop.datasets.stamp import files_stamp
from workshop.disk.figures import FigureSaver
from workshop.model.storage import load_model
from workshop.model.trained import DIGITS, Model, data_fingerprints
from workshop.settings import BUILT_IN, absolute, choose_settings, differences


def model_path(options: Namespace, settings: Settings) -> Path:
    """Return a path named for the data's folder, or for its file without the suffix."""
    name = settings.data
    if name not in BUILT_IN:
        data = Path(absolute(path_of(name)))
        name = data.name
        if data.is_file():
            name = Path(name.removesuffix(".gz")).stem
    if options.preset not in (None, name):
        name += f"-{options.preset}"
    return options.out / f"model-{name}.npz"


def saved_or_new_model(
    settings: Settings, options: Namespace, path: Path, figures: FigureSaver
) -> tuple[Run | None, Model]:
    """Return the model at `path` if it will do. Otherwise train one, and return its run too."""
    if not path.exists():
        return train_and_save(settings, options, path, figures)
    model = load_model(path)
    reason = reason_to_train(model, settings, options)
    if not reason and has_same_files(model, settings.data):
        return None, model

    given = setting_flags(options) | {"data": settings.data}  # the rest stay as the model has them
    if reads_in_the_old_way(model):  # it never chose to take pictures whole
        given |= {"crop": settings.crop}
    settings = choose_settings(model.settings, preset=None, given=given)
    try:
        data, origin = load_data(settings)
    except Problem as problem:
        advice = f"To read with the saved model meanwhile, give --model {path} and no settings."
        raise Problem(f"{problem}\n{advice}") from problem
    if not reason and has_same_examples(model, data):  # the files were only copied or touched
        return None, model

    reason = reason or f"the examples in {settings.data} are not those that it was made with"
    print(f"Training {path} anew, because {reason}.")
    return train_and_save(settings, options, path, figures, loaded=(data, origin))


def reason_to_train(model: Model, settings: Settings, options: Namespace) -> str | None:
    """Return any reason that is known without a look at the data."""
    changes = differences(model.settings, settings)
    are_both_paths = settings.data not in BUILT_IN and model.settings.data not in BUILT_IN
    if are_both_paths and model.fingerprints:  # the data may have moved, so its examples decide
        changes.pop("data", None)
    asked_for = [change for name, change in changes.items() if name in options]
    if asked_for:
        return f"the flags differ: {', '.join(asked_for)}"
    if reads_in_the_old_way(model):
        return "it is from a release that read pictures in another way"
    return None


def reads_in_the_old_way(model: Model) -> bool:
    """Whether it is from before pictures were cropped. Reading numbers has not changed since."""
    return model.is_from_old_release and model.takes_images and sorted(model.class_names) != DIGITS


def has_same_files(model: Model, data: str) -> bool:
    if data in BUILT_IN:
        return True
    return files_stamp(absolute(data)) == model.fingerprints.get("files")


def has_same_examples(model: Model, data: Data) -> bool:
    found = data_fingerprints(data)
    remembered = found | model.fingerprints  # an older file lacks some, which cannot then differ
    all_match = found.items() <= remembered.items()  # each is among those remembered
    return all_match and data.names == model.class_names
