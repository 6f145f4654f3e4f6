"""The public Python API: one function for each command.

Names are imported on first use, so that scoring a file does not wait for JAX or TensorFlow.
"""

from etils import epy as _epy

with _epy.lazy_api_imports(globals()):
    from tatagen.cloud.fit import fit_on_tpu as fit_on_tpu
    from tatagen.cloud.job import TpuJob as TpuJob
    from tatagen.cloud.launcher import launch as launch
    from tatagen.cloud.launcher import plan_launch as plan_launch
    from tatagen.cloud.tpu_vm import TpuVm as TpuVm
    from tatagen.experiment.caches.compilations import cache_compilations as cache_compilations
    from tatagen.experiment.conversion import convert as convert
    from tatagen.experiment.data_summary import DataSummary as DataSummary
    from tatagen.experiment.data_summary import inspect_data as inspect_data
    from tatagen.experiment.diagnosis import Finding as Finding
    from tatagen.experiment.diagnosis import diagnose as diagnose
    from tatagen.experiment.stata import calibrate_stata as calibrate_stata
    from tatagen.experiment.stata import load_stata as load_stata
    from tatagen.grammar.table.plans.corpus import AlignmentCoverage as AlignmentCoverage
    from tatagen.grammar.table.training import train_describe as train_describe
    from tatagen.llm.large_model import LargeModel as LargeModel
    from tatagen.llm.teaching import teach_with_llm as teach_with_llm
    from tatagen.metrics.attribution.training import train_check as train_check
    from tatagen.metrics.scores import Scores as Scores
    from tatagen.preprocess.importing import import_blueprints as import_blueprints
    from tatagen.tables.datasets.download import download_data as download_data
    from tatagen.tables.datasets.importing import import_data as import_data
    from tatagen.workflows.blueprints import align_blueprints as align_blueprints
    from tatagen.workflows.blueprints import analyse_blueprints as analyse_blueprints
    from tatagen.workflows.blueprints import build_blueprints as build_blueprints
    from tatagen.workflows.blueprints import score_translator as score_translator
    from tatagen.workflows.blueprints import translate_blueprints as translate_blueprints
    from tatagen.workflows.checking import check as check
    from tatagen.workflows.checking import check_document as check_document
    from tatagen.workflows.checking import check_page as check_page
    from tatagen.workflows.checking import check_report as check_report
    from tatagen.workflows.checking import check_texts as check_texts
    from tatagen.workflows.checking import fails as fails
    from tatagen.workflows.demonstration import demo as demo
    from tatagen.workflows.describing import Description as Description
    from tatagen.workflows.describing import describe as describe
    from tatagen.workflows.describing import descriptions_page as descriptions_page
    from tatagen.workflows.device_trial import DeviceTrial as DeviceTrial
    from tatagen.workflows.device_trial import try_devices as try_devices
    from tatagen.workflows.examples import copy_examples as copy_examples
    from tatagen.workflows.loading import LoadedModel as LoadedModel
    from tatagen.workflows.loading import load_model as load_model
    from tatagen.workflows.prediction import Evaluation as Evaluation
    from tatagen.workflows.prediction import evaluate as evaluate
    from tatagen.workflows.prediction import infer as infer
    from tatagen.workflows.prompting import evaluate_llm as evaluate_llm
    from tatagen.workflows.prompting import infer_with_llm as infer_with_llm
    from tatagen.workflows.rating import rating_pages as rating_pages
    from tatagen.workflows.rating import score_ratings as score_ratings
    from tatagen.workflows.reading import read as read
    from tatagen.workflows.reporting import report as report
    from tatagen.workflows.scoring import compare as compare
    from tatagen.workflows.scoring import meta_evaluate as meta_evaluate
    from tatagen.workflows.scoring import score as score
    from tatagen.workflows.stata import evaluate_stata as evaluate_stata
    from tatagen.workflows.stata import score_with_stata as score_with_stata
    from tatagen.workflows.studying import plan_study as plan_study
    from tatagen.workflows.studying import study as study
    from tatagen.workflows.training import TrainedRun as TrainedRun
    from tatagen.workflows.training import train as train
    from tatagen.workflows.wind import convert_wind as convert_wind
    from tatagen.workflows.wind import evaluate_wind as evaluate_wind
    from tatagen.workflows.wind import generate_wind as generate_wind
    from tatagen.workflows.wind import train_wind as train_wind

__all__ = sorted(name for name in globals()["__dir__"]() if not name.startswith("_"))
