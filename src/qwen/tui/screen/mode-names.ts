import { APPROVAL_MODES, type ApprovalMode } from '../../../core/modes.ts';

/** What qwen 0.24.4 calls each approval mode, in all of its languages. */
const NAMES: Record<ApprovalMode, string[]> = {
  plan: [
    'plan mode|mode de planificació|Planungsmodus|mode plan|modo planejamento',
    'プランモード|Режим планирования|規劃模式|规划模式',
  ],
  default: [
    "Ask permissions|Demanar permisos|Berechtigung anfragen|Demander l'autorisation|Pedir permissão",
    '許可を確認|Запрашивать разрешения|請求授權|请求授权',
  ],
  'auto-edit': [
    'auto-accept edits|acceptació automàtica de canvis|Änderungen automatisch akzeptieren',
    'acceptation automatique des modifications|aceitar edições automaticamente',
    '編集を自動承認|Режим принятия правок|自動接受編輯|自动接受编辑',
  ],
  auto: ['Auto mode|Mode auto|Auto-Modus|Modo auto|自動モード|Автоматический режим|自動模式|自动模式'],
  yolo: ['YOLO mode|Mode YOLO|YOLO-Modus|Modo YOLO|YOLOモード|Режим YOLO|YOLO 模式'],
};

function modeWhere(test: (name: string) => boolean): ApprovalMode | undefined {
  return APPROVAL_MODES.find((mode) => NAMES[mode].flatMap((names) => names.split('|')).some(test));
}

/** The mode in qwen's own row of the footer. During a turn it follows two hints on keys. */
export function modeInFooter(row: string): ApprovalMode | undefined {
  const parts = row.split(' · ').map((part) => part.replace(/^⏸ /, ''));
  return modeWhere((name) => parts.some((part) => part.startsWith(`${name} (`)));
}

export const modeInRule = (rule: string) => modeWhere((name) => rule.includes(` ${name} `));
