"""The public sets that can be read, with their credits."""

from har_ros.recordings.datasets import background, bvh_sets, parsers
from har_ros.recordings.datasets.dataset import Dataset
from har_ros.recordings.folders import File
from har_ros.recordings.formats.bvh import FLOOR
from har_ros.skeleton.layouts import KINECT_V1, KINECT_V2, OPENNI

# The ten broken clips that papers leave out, to make the usual 557.
_MSR_ACTION_LEFT_OUT = (
    "a02_s03_e02", "a04_s03_e01", "a07_s04_e01", "a13_s09_e01", "a13_s09_e02", "a13_s09_e03",
    "a14_s03_e01", "a20_s07_e01", "a20_s07_e03", "a20_s10_e03",
)  # fmt: skip
# The same bytes as a03_s09_e02: it would leak between subjects.
_MSR_DAILY_LEFT_OUT = "a03_s10_e02"

_CLIP = r"a\d\d_s\d\d_e\d\d"
_NUMBER = r"[-+.\dEe]+"
_SPACED_NUMBERS = rf"\s*{_NUMBER}\s+{_NUMBER}\s"
_ACTION_RECOGNITION_2015 = "github.com/ahmedhamdy2121/CV_Action_Recognition_2015 at 7eb289d"
_ACTION2POSE = "github.com/hyuneu-n/action2pose at b8eaea1"


def _has_no_cad60_label(file: File) -> bool:
    labels = parsers.cad60_labels(file)
    return bool(labels) and file.name[:10] not in labels


_SETS = (
    Dataset(
        name="cad60",
        title="CAD-60",
        citation="J. Sung, C. Ponce, B. Selman, A. Saxena, Human Activity Detection from RGBD "
        "Images, AAAI PAIR workshop, 2011",
        terms="the authors ask for a citation and state no licence",
        home="http://pr.cs.cornell.edu/humanactivities/data.php",
        copy="github.com/Mostro-Complexity/action-recognition-with-skeleton at ed6796e, with "
        "labels from github.com/leochli/Motion-Classification-Task at fc5ab19",
        layout=OPENNI.name,
        file_name=r"\d{10}\.txt",
        first_line=rf"({_NUMBER},){{12}}",
        parse=parsers.cad60,
        is_left_out=_has_no_cad60_label,
    ),
    Dataset(
        name="msr-action3d",
        title="MSR-Action3D",
        citation="W. Li, Z. Zhang, Z. Liu, Action Recognition Based on a Bag of 3D Points, "
        "CVPR Workshops, 2010",
        terms="no licence found",
        home="https://sites.google.com/view/wanqingli/data-sets/msr-action3d",
        copy=_ACTION_RECOGNITION_2015,
        layout=KINECT_V1.name,
        file_name=rf"{_CLIP}_skeleton3D\.txt",
        first_line=_SPACED_NUMBERS,
        parse=parsers.msr_action3d,
        is_left_out=lambda file: file.name.startswith(_MSR_ACTION_LEFT_OUT),
    ),
    Dataset(
        name="utkinect",
        title="UTKinect-Action3D",
        citation="L. Xia, C.-C. Chen, J. K. Aggarwal, View Invariant Human Action Recognition "
        "Using Histograms of 3D Joints, CVPR Workshops, 2012",
        terms="no licence found; one third party treats it as for research only",
        home="http://cvrc.ece.utexas.edu/KinectDatasets/HOJ3D.html",
        copy=_ACTION_RECOGNITION_2015,
        layout=KINECT_V1.name,
        file_name=r"joints_s\d\d_e\d\d\.txt",
        first_line=_SPACED_NUMBERS,
        parse=parsers.utkinect,
    ),
    Dataset(
        name="kard",
        title="KARD",
        citation="S. Gaglio, G. Lo Re, M. Morana, Human Activity Recognition Process Using 3-D "
        "Posture Data, IEEE Transactions on Human-Machine Systems, doi:10.1109/THMS.2014.2377111",
        terms="CC BY 4.0, according to a third party",
        home="https://data.mendeley.com/datasets/k28dtm7tr6",
        copy="github.com/Mabdou11/Activity-Recognition-skeleton-datasets at 13744cf",
        layout=OPENNI.name,
        file_name=rf"{_CLIP}_realworld\.txt",
        first_line=_SPACED_NUMBERS,
        parse=parsers.kard,
    ),
    Dataset(
        name="msr-daily",
        title="MSR DailyActivity3D",
        citation="J. Wang, Z. Liu, Y. Wu, J. Yuan, Mining Actionlet Ensemble for Action "
        "Recognition with Depth Cameras, CVPR, 2012",
        terms="no licence found",
        home="https://wangjiangb.github.io/my_data.html",
        copy="github.com/MehmetMHY/moving-pose at a91565e (reformatted)",
        layout=KINECT_V1.name,
        file_name=rf"{_CLIP}_skeleton_proj\.txt",
        first_line=_SPACED_NUMBERS,
        parse=parsers.msr_daily,
        is_left_out=lambda file: file.name.startswith(_MSR_DAILY_LEFT_OUT),
    ),
    Dataset(
        name="kimore",
        title="KIMORE",
        citation="Capecci, Ceravolo, Ferracuti, Iarlori, Monteriu, Romeo, Verdini, The KIMORE "
        "Dataset, IEEE TNSRE 27(7), 2019, doi:10.1109/TNSRE.2019.2923060",
        terms="called free by its paper; a third party mentions an EULA, which we have not seen",
        home="https://vrai.dii.univpm.it/content/kimore-dataset",
        copy="github.com/ulkudilemre/"
        "a-deep-learning-framework-for-assesing-physical-rehabilitation-exercises at 6a1b8ae",
        layout=KINECT_V2.name,
        file_name=r"JointPosition[\d_]*\.csv",
        first_line=rf"({_NUMBER},){{12}}",
        parse=parsers.kimore,
    ),
    Dataset(
        name="precog",
        title="PRECOG",
        citation="D. Jardim, PRECOG dataset, 2016",
        terms="MIT (the licence of the author's repository)",
        home="https://github.com/DavidJardim/precog_dataset_16",
        copy="github.com/DavidJardim/precog_dataset_16 at 1ff2c9d",
        layout=KINECT_V1.name,
        file_name=r"Seq\d+_\d+\.csv",
        first_line=r"HipCenter; ?Spine;",
        parse=parsers.precog,
    ),
    Dataset(
        name="cmu",
        title="CMU motion capture",
        citation="The data used in this project was obtained from mocap.cs.cmu.edu. The database "
        "was created with funding from NSF EIA-0196217",
        terms="free for all uses, products included; the data itself may not be resold",
        home="http://mocap.cs.cmu.edu",
        copy=_ACTION2POSE,
        layout="generic",
        file_name=r"\d{2,3}_\d\d\.npy",
        first_line=None,
        parse=background.cmu,
    ),
    Dataset(
        name="humanact12",
        title="HumanAct12",
        citation="Guo et al., Action2Motion, ACM Multimedia, 2020, arXiv:2007.15240",
        terms="none found for the data; the authors ask for a citation",
        home="https://arxiv.org/abs/2007.15240",
        copy=_ACTION2POSE,
        layout="generic",
        file_name=r"P\d\dG\d\dR\d\dF\d{4}T\d{4}A\d{4}\.npy",
        first_line=None,
        parse=background.humanact12,
    ),
    Dataset(
        name="gist-gait",
        title="GIST gaits",
        citation="Jun, Lee, Lee, Lee, Kim, IEEE Access 8, 2020, doi:10.1109/ACCESS.2020.3013029",
        terms="none stated",
        home="https://github.com/kooksung/pathological_gait_datasets",
        copy="github.com/kooksung/pathological_gait_datasets at 1244cce",
        layout=KINECT_V2.name,
        file_name=r"human\d+_\w+_SkeletonData\d\.csv",
        first_line=_SPACED_NUMBERS,
        parse=background.gist_gait,
    ),
    Dataset(
        name="accad",
        title="ACCAD",
        citation="Open Motion Project, ACCAD, The Ohio State University",
        terms="CC BY 3.0, according to three third parties",
        home="https://accad.osu.edu",
        copy="github.com/zlatnaspirala/matrix-engine at 99d230c and "
        "github.com/mathiasVoelcker/Trabalho2PSB at a2f796d",
        layout="generic",
        file_name=r"(Fem|M)ale\d_[A-Z]\d+_\w+\.bvh",
        first_line="HIERARCHY",
        parse=bvh_sets.accad,
        floor=FLOOR,
    ),
    Dataset(
        name="reactidle",
        title="ReActIdle",
        citation="Atxa Landa, Lazkano, Rodriguez, Rodriguez-Moreno, Irigoien, arXiv:2509.05023",
        terms="MIT",
        home="https://github.com/Enekoassets/ReActIdle",
        copy="github.com/Enekoassets/ReActIdle at 90b0ac7",
        layout="generic",
        file_name=r"\d{3}_genuine\.bvh",
        first_line="HIERARCHY",
        parse=bvh_sets.reactidle,
        floor=FLOOR,
    ),
)
DATASETS = {dataset.name: dataset for dataset in _SETS}
